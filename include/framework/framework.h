/* What rtest needs from a test framework. Only an adapter, in a folder of its own, knows a
 * framework's names, flags and variables; .ci/check-adapters.sh keeps it so. */
#ifndef RTEST_FRAMEWORK_FRAMEWORK_H
#define RTEST_FRAMEWORK_FRAMEWORK_H

#include "framework/catalog.h"
#include "framework/collector.h"
#include "model/process_record.h"
#include "os/image.h"
#include "os/room.h"

/* What a program's own arguments and environment ask of it. */
struct request {
    const char *filter; /* in the syntax of format/filter.h; NULL for all cases */
    const char *spec;   /* a selection in the framework's own words, which only it can apply */
    bool runs_disabled;
    size_t shard_index; /* the framework's own round-robin sharding, if shard_total > 0 */
    size_t shard_total;
    const char *sharding; /* the setting that asks for several shards, or NULL */
    str_list variables;   /* the names of those that the filter and the sharding came from */
    const char *report;   /* the absolute path of an XML report that it would write, or NULL */
    size_t (*suite_length)(const char *name); /* for that report, as in struct report_request */
    bool writes_other_report;                 /* one that rtest cannot put together from batches */
    const char *other_report;                 /* its absolute path, where rtest reads it; or NULL */
    bool needs_other_report; /* nothing else that the command writes shows the run's end */
    /* With the command's own options, neither its output nor its status would show an early exit,
     * a failure, or cases that it leaves out unasked. That is mended when rtest starts it. */
    bool hides_failures;
    bool may_run_nothing; /* by an option that says so, or that takes a part of its cases */
    bool runs_no_tests;   /* it only prints help or a list */
    bool checks_spec; /* it fails if a part of `spec` matches nothing, which no batch would show */
    int all_skipped_status; /* what it exits with if all its cases skip */
};

/* One process of a listing, which may take several to learn what the program's `main` does. */
struct listing_request {
    const char *scratch; /* a prefix for the names of its files */
    struct catalog *catalog;
    unsigned *stage;      /* the adapter's own; 0 for the first process */
    bool has_failed;      /* by its exit status, once it is over */
    bool names_its_cases; /* each process does, so the command's own selection does not matter */
    bool has_unknown_launcher; /* which may select cases, as a `main` may */
    bool wants_all;   /* also the cases that the command leaves out, even at a further start */
    struct room room; /* for a selection */
};

enum listing_step {
    LISTING_STEP_DONE,
    LISTING_STEP_AGAIN,
    LISTING_STEP_NO_LIST,
};

/* How to run one process of a program. */
struct batch_request {
    const char *scratch; /* a prefix for the names of its files */
    unsigned port;       /* where rtest listens for a live report; 0 for nowhere */
    /* Run exactly the cases with wanted[i]; else those of `filter`; else the command's own. */
    struct catalog *catalog;
    const bool *wanted;
    const char *filter;
    struct room room; /* for the words that say so */
    /* The program has listed its cases. Otherwise the catalog may lack some, and the program may
     * refuse arguments that the command does not give it. */
    bool is_listed;
    bool has_refused_listing; /* and so is likely to refuse them */
    bool keeps_status;        /* ctest's properties judge the exit status of all its cases */
    struct ordering ordering;
    /* For a framework that would draw a seed in each process, so that all batches have one, as the
     * command's one process would. */
    uint32_t common_seed;
    bool keep_other_report;
    bool keep_console; /* ctest's properties judge what the command's own reporter prints */
    bool shows_output; /* to the user, who then expects that of the command's own reporter */
    bool is_traced;    /* which a framework must not take for a debugger */
    bool lets_crash;   /* a fault that the framework would catch is to reach the tracer */
    bool is_bulk;      /* so many instant cases that observing them is most of the cost */
    bool is_brief; /* a person is to copy the selection, so its length counts and not its speed */
};

/* What a command for a person is to run: one case, several, or else what it selects by itself. */
struct case_choice {
    const struct test_case *only;
    const struct batch_request *several;
    struct ordering ordering;
    const struct catalog *catalog; /* of the program, or NULL */
    bool is_for_debugger;          /* which can start only an executable */
};

/* Positions in a case's name, as in "Suite/3.Case/7". */
struct name_parts {
    size_t suite;      /* the length of what the cases of its suite share; 0 if it has none */
    size_t type_index; /* where the position of its type starts; 0 if it has none */
    size_t type_end;
    size_t parameter; /* where its parameter starts; the name's length if it has none */
};

/* A line by which a framework marks its progress. */
struct marker {
    const char *step;       /* equal in all processes that pass this point; NULL for other text */
    const char *ended_case; /* or NULL */
    bool may_be_summary;    /* which names that case again after the last one */
    bool opens_run;
    bool closes_run;
};

struct discovered_test {
    const char *pattern; /* the name of its case, or a glob for all the values of one */
    bool is_glob;
    str_list rest;        /* the arguments without that */
    bool is_from_sources; /* by a scan that also sees cases which the preprocessor leaves out */
};

/* The ctest tests of one case each that a CMake function makes of a program. */
struct discovery {
    const char *function;
    const char *skip_pattern; /* the SKIP_REGULAR_EXPRESSION that it gives each, or NULL */
    int skip_code;            /* likewise its SKIP_RETURN_CODE, or 0 */
    /* Whether a test of this name and these arguments is such a test. */
    bool (*read_test)(struct arena *arena, const char *name, const str_list *argv,
                      struct discovered_test *out);
    /* Optional. Where the program stands in the words of such a test, after CMake's launchers; or
     * 0. */
    size_t (*find_program)(const str_list *argv);
};

/* A member is optional only where its comment says so. */
struct framework {
    const char *name;
    const char *key; /* for machines */
    /* One of these. The second is for a framework that an interpreter runs, whose executable says
     * nothing about the cases. */
    bool (*recognises)(const struct image *image);
    bool (*recognises_call)(const str_list *argv);
    int failure_status; /* what a program exits with when cases failed; 0 if that varies */

    /* Only the program can say what a command selects, and its console names no case that passes.
     * It is observed through options, which its `main` may refuse. Its discovered tests may spell
     * their cases loosely. */
    bool needs_listing;
    /* Optional. Whether a process that starts before any listing would show each case, and
     * be as quick. It may set the catalog's dialect. */
    bool (*can_run_unlisted)(const struct launch *launch, struct catalog *catalog);
    /* Applications hold it too, so a program that lists no cases is judged as a script. */
    bool is_embeddable;

    bool bypasses_hip; /* its programs reach an AMD GPU without HIP, and so ignore HIP's variable */

    /* Its names, flags and variables, all optional. The lists end with NULL. */
    struct name_parts (*split_name)(const struct test_case *test_case);
    const char *scope; /* what the names of its own functions start with */
    const char *disabled_reason;
    const char *flag_prefix;
    const char *filter_flag; /* up to its value */
    const char *filter_variable;
    const char *const *shard_variables; /* for the index, from 0, and for the count */
    const char *const *other_variables; /* that select cases or ask for a report */
    const char *const *debugger_flags;  /* with which a failure stops the program in a debugger */
    const char *temporary_variable;     /* names the directory for a case's temporary files */
    const char *start_variable; /* names a file that the framework empties when its run starts */
    const char *passing_output; /* what a run that passes prints */
    const char *naming_setting; /* NAME=VALUE, with which its console names every case */

    /* Optional. Whether it keeps this path for itself, and no case's outcome can depend on it. */
    bool (*is_own_file)(const char *path);

    struct request (*read_request)(struct arena *arena, const struct launch *launch);
    /* Changes the shell words of a call, from its program on, so that it runs the chosen cases. */
    void (*narrow_command)(struct arena *arena, str_list *words, const struct case_choice *choice);

    /* Changes the launch so that it lists its cases. */
    bool (*prepare_listing)(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err);
    /* `launch` is the unchanged one. */
    enum listing_step (*read_listing)(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err);

    /* Changes the launch. Sets *report to the file that the process should write, or NULL. */
    bool (*prepare_batch)(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err);
    /* Optional. Whether one process can be asked for `request->wanted`. */
    bool (*can_select)(struct arena *arena, const struct batch_request *request);
    bool can_shuffle;
    bool can_run_nothing; /* a batch may have no case */
    /* Optional, for real ctest: a value of `filter_variable` that selects `request->wanted`. */
    const char *(*filter_for)(struct arena *arena, const struct batch_request *request);

    struct observer *(*observe)(struct arena *arena);
    struct line_parts (*read_line)(struct observer *observer, const char *line, size_t length);
    /* Optional. Takes bytes from the port. */
    void (*read_port)(struct observer *observer, size_t connection, const char *bytes,
                      size_t length);
    /* Optional. Acts on those; or, without a port, on what the report has gained. */
    void (*catch_up)(struct observer *observer);
    /* Tells the outcomes that are left. `report` may be NULL, or a file that is not there. */
    struct conclusion (*conclude)(struct observer *observer, const char *report);

    /* Behind ctest; both optional. */
    const struct discovery *discovery;
    const struct collector_type *collector;

    /* Optional, with `log_signs`. Whether a process starts with this line of a log, or shows there
     * although the log lacks its start. `running` follows the log's last process, of any framework;
     * NULL if that has ended. */
    bool (*starts_process)(const char *line, const struct observer *running);
    /* Optional, for output in which several processes are mixed. */
    struct marker (*read_marker)(struct arena *arena, const char *line, size_t length);
    /* Texts of which a log holds one by the time that it shows a case, or a failure; up to NULL. */
    const char *const *log_signs;
    /* Optional. Whether a line of a log ends the named case, or any case for NULL. */
    bool (*ends_case)(const char *line, const char *name);
    /* Optional, together. Whether a file that starts with this text is a report of the framework's,
     * and its outcomes. When reading fails, those before the fault have been told. */
    bool (*recognises_report)(const char *head);
    bool (*conclude_report)(struct observer *observer, const char *path, const char *head,
                            struct conclusion *out, struct error *err);
};

typedef VEC(const struct framework *const) framework_list;
extern const framework_list frameworks;

/* The framework of an executable, or NULL. It is never run to find out. */
const struct framework *framework_of(const char *path);
/* The framework that these words call by its name, or NULL. */
const struct framework *framework_of_call(const str_list *argv);
/* NULL for an unknown name, or for NULL. */
const struct framework *framework_named(const char *name);

struct observer *framework_observe(struct arena *arena, const struct framework *framework,
                                   enum output_source source, struct observer_sink sink);

/* For a framework whose templates put the type after the name, as in "sorts<vector<int>>". */
struct name_parts name_parts_with_final_type(const char *name, size_t suite);

/* Both take NULL for a test that has no framework. */
struct name_parts framework_split_name(const struct framework *framework,
                                       const struct test_case *test_case);
bool framework_same_suite(const struct framework *framework, const struct test_case *a,
                          const struct test_case *b);

/* Remove from `env` what would make any framework shard, or also select cases or write a report. */
void frameworks_clear_sharding(struct arena *arena, str_list *env);
void frameworks_clear_settings(struct arena *arena, str_list *env);

/* The names of the variables in `env` that make some framework run fewer cases. */
str_list frameworks_narrowing_variables(struct arena *arena, const str_list *env);

/* The name of a filter variable that is too long to start a process with, or NULL. */
const char *frameworks_oversized_filter(const str_list *env);
/* Whether the launch has a filter, in a variable or in an argument, that the room does not hold, or
 * whose letters would not reach the program. */
bool framework_has_oversized_filter(const struct framework *framework, const struct launch *launch,
                                    const struct room *room);

#endif
