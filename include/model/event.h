/* The one stream between running and reporting. The runner emits events and prints nothing; the
 * journal, the terminal and the reports consume them. An event is valid only during the call. */
#ifndef RTEST_MODEL_EVENT_H
#define RTEST_MODEL_EVENT_H

#include "model/process_record.h"
#include "model/result.h"
#include "model/tags.h"

/* What --changed-since found of a <project>. */
struct project_change {
    const char *name;
    bool is_changed;
    bool is_affected; /* by a change to it, or to one that it needs */
};

typedef VEC(struct project_change) project_change_list;

/* Adds "changed" and "affected", as arrays of names. */
void project_changes_to_json(struct arena *arena, cJSON *object,
                             const project_change_list *projects);

enum {
    MOST_SHARDS = 100000
};

struct shard {
    size_t index; /* from 0, whatever base the CI system uses */
    size_t count; /* 0 if the job is no shard */
};

#define NARROWED_BY_FILTER "--filter"
#define NARROWED_BY_RERUN "--rerun-failed"

/* What a job is: one call of `rtest run`. */
struct job_header {
    double started; /* seconds since 1970; 0 if unknown */
    tag_list tags;
    str_list sets;
    str_list runs; /* their names, by position */
    const char *testset;
    const char *directory;
    const char
        *own_journal; /* in the copy for an outer rtest: the one in the state directory, or NULL */
    /* These tell whether two jobs ran the same thing. Each may be NULL. */
    const char *selection;          /* a hash of what chose the commands and narrowed them */
    const char *relative_directory; /* the test directory as seen from the testset */
    const char *commit;             /* of the sources; recorded for shards */
    uint32_t seed;                  /* of --shuffle, or 0 */
    const char *narrowed_by;        /* one of the NARROWED_BY constants */
    bool partial;                   /* options chose only a part of the sets */
    bool allows_empty;
    const char *fail_on_skip; /* the regex of that option, or NULL */
    bool build_failed;        /* or was interrupted, so the job says nothing of any test */
    bool is_history;          /* it is no job, but what `rtest history --export` wrote */
    struct shard shard;
    project_change_list projects;
};

/* Of the compiler cache that built the job's programs. */
struct cache_counts {
    bool is_known;
    size_t hits;
    size_t requests;
};

struct job_footer {
    double seconds;
    int signal; /* that stopped it, or 0 */
    struct cache_counts cache;
    bool is_imported; /* nobody has judged yet whether all its tests skipped; not stored */
};

struct run_event {
    uint32_t position;
    const char *name;
    const char *command;
    const char *ending; /* for EVENT_RUN_FINISHED: one of the RUN_ constants, or NULL */
    bool overlaps;      /* with other runs; not stored */
};

#define RUN_TIMED_OUT "timeout"
#define RUN_LACKED_VRAM "vram"

/* Something to say that is no result. A verdict other than VERDICT_PASSED becomes the job's. */
struct notice {
    const char *message;
    enum verdict verdict;
    const char *details; /* lines that only -v and the reports add to the message; or NULL */
    bool warning;
    bool is_rerun;        /* it says that cases run again to examine a failure; not stored */
    bool in_summary;      /* a note that a reader of the verdict should know of */
    bool is_damage;       /* of the file that is being read; not stored */
    bool all_skipped;     /* it says that every test skipped itself */
    size_t advice_length; /* of the end of `message`, which says how to allow an empty job */
};

/* Its verdict's name, "warning" or "note". */
const char *notice_kind(const struct notice *notice);

/* The properties of a result that came earlier: a framework tells them only when its process ends.
 */
struct annotation {
    struct place place;
    tag_list properties;
    const char *value_param; /* or NULL */
};

/* Cases of one program that <exclude> entries dropped for one reason. */
struct exclusion {
    const char *reason;
    size_t cases;
    const char *program; /* NULL in older journals, which only count */
    str_list names;      /* as in model/packed_names.h */
    bool is_whole;       /* the program itself was dropped, so its cases are unknown */
};

/* The file name of a program that is called otherwise, as a ctest test may be. */
struct executable {
    const char *program;
    const char *name;
};

/* What starting a program's process was seen to cost, in seconds. */
struct start_cost {
    const char *program;
    double total;
    double warm_up; /* the part of it that falls inside the first case */
    double queue;   /* how much each start delays another one */
    size_t processes;
    bool clashes; /* two of its processes were shown to, so they must not run side by side */
};

#define CASE_HISTORY_MOST_MEMORY 0x0fffffffU

/* What earlier jobs showed of a case. */
struct case_history {
    float seconds; /* in the newest journal where it ran, without the process's start-up */
    uint32_t gpu_memory : 28; /* likewise, and as in struct detail */
    bool needs_own_gpu : 1;   /* likewise */
    bool was_skipped : 1;     /* likewise */
    bool was_contended : 1;   /* so `seconds` is only its share of the time that it took */
    bool failed : 1;          /* in any journal, a flaky pass included */
};

struct named_history {
    const char *name;
    struct case_history known;
};

/* Some cases of one program, in a journal that holds only history. */
struct program_times {
    const char *program;
    VEC(struct named_history) cases;
};

/* How a shard divided one run. Shards that agree on these have each case exactly once. */
struct division {
    uint32_t run;
    const char *fingerprint; /* of every case and the shard that has it */
    const char *selection;   /* of the cases alone; NULL if some could not be listed */
    size_t total;
    size_t own;
    /* Only all shards together can tell that a program which one of them has is empty. */
    bool is_empty;         /* this shard's part selected nothing, and not on purpose */
    bool filter_left_none; /* --filter left this shard nothing of the run, and may not empty all */
};

/* A command asked for a report that rtest has to write in its place. */
struct report_request {
    const char *path;
    uint32_t run;
    index_list programs; /* their places; empty for the whole run */
    /* The length of a name's suite with its separator, if the report has a class for each suite; or
     * NULL. */
    size_t (*suite_length)(const char *name);
};

struct activity {
    const char *program;
    const char *name; /* the open case, or NULL */
    double seconds;   /* since that began */
};

struct progress {
    size_t done;
    size_t total;        /* grows while programs are listed */
    double seconds_left; /* negative if unknown */
    size_t round;        /* from 1; 0 without --repeat */
    VEC(struct activity) running;
};

struct output_event {
    const char *bytes;
    size_t length;
};

enum event_kind {
    EVENT_JOB_STARTED,
    EVENT_RUN_STARTED,
    EVENT_RESULT,
    EVENT_PROPERTIES,
    EVENT_NOTICE,
    EVENT_EXCLUDED,
    EVENT_EXECUTABLE,
    EVENT_START_COST,
    EVENT_TIMES,
    EVENT_DIVISION,
    EVENT_PROCESS,
    EVENT_RUN_FINISHED,
    EVENT_JOB_FINISHED,
    /* The rest are not stored. */
    EVENT_OUTPUT,   /* of a command that runs as written */
    EVENT_PROGRESS, /* several times a second in case mode */
    EVENT_STATUS,   /* a notice that is of no interest afterwards */
    EVENT_REPORT_WANTED,
    EVENT_IDLE, /* the runner is about to wait, so buffers should be flushed */
};

struct event {
    enum event_kind kind;
    union {
        struct job_header header;
        struct run_event run;
        struct result result;
        struct annotation annotation;
        struct notice notice;
        struct exclusion excluded;
        struct executable executable;
        struct start_cost start_cost;
        struct program_times times;
        struct division division;
        struct process_record process;
        struct job_footer footer;
        struct output_event output;
        struct progress progress;
        struct report_request report;
    };
};

struct event_sink {
    void (*handle)(void *context, const struct event *event);
    void *context;
};

static inline void event_emit(const struct event_sink *sink, const struct event *event)
{
    sink->handle(sink->context, event);
}

void event_notice(const struct event_sink *sink, enum verdict verdict, const char *format, ...)
    PRINTF_LIKE(3, 4);
void event_note(const struct event_sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
void event_rerun(const struct event_sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
void event_status(const struct event_sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);
void event_warning(const struct event_sink *sink, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
