/* Chooses a testset's runs, and reads and expands each. */
#ifndef RTEST_TESTSET_RUNS_H
#define RTEST_TESTSET_RUNS_H

#include "format/line_regex.h"
#include "framework/framework.h"
#include "testset/testset.h"

#define DEFAULT_FAILURE_REGEX "error|fail"

/* The smallest piece of a program that a batch or a shard may hold. */
enum split {
    SPLIT_CASE,
    SPLIT_SUITE,
    SPLIT_NONE,
    SPLIT_PROCESS, /* every case gets a process of its own */
};

bool split_parse(const char *text, enum split *out, struct error *err);

/* Reads a `framework` attribute. "none" gives NULL. */
bool framework_parse(const char *text, const struct framework **out, struct error *err);

/* Reads an attribute that has one of two values. Without the attribute, it is off. */
bool switch_parse(const struct xml_element *element, const char *name, const char *on,
                  const char *off, bool *out, struct error *err);

/* Reads a `launcher` attribute, and adds its words. */
bool launcher_parse(struct arena *arena, const char *text, str_list *words, struct error *err);

struct run_spec {
    const char *name;
    const char *command;               /* for the shell; trimmed */
    str_list words;                    /* of `rtest -- COMMAND`, which no shell sees; else empty */
    str_list sets;                     /* the chosen ones that hold it */
    const struct xml_element *element; /* NULL without a testset */
    variable_list variables;           /* that the command uses */
    bool has_unknown_variable;         /* which is why it could not be read */

    /* NULL for none. If the testset has no attribute, this is rtest.py's default, which is not for
     * a bare call of ctest or a test program. */
    const struct line_regex *failure_regex;
    bool failure_regex_is_default;

    double time_max;   /* seconds; 0 for none */
    double vram_min;   /* GiB; 0 for none */
    const char *file;  /* the testset's, or NULL */
    const char *shell; /* with its options; NULL for the system's */
    str_list results;  /* patterns for the report files that the command writes */
    const char *project;
    const char *why_empty;             /* if it is known beforehand to select no test; else NULL */
    str_list launcher;                 /* to put in front of each test program */
    const struct framework *framework; /* of the programs that are not recognised; or NULL */
    enum split split;
    size_t jobs;           /* 0 for no cap */
    bool uses_shell;       /* as the commands of a testset do */
    bool has_no_framework; /* its programs are judged by exit status */
    bool allow_empty;
    bool overlaps;       /* as its <test> allows, */
    bool never_overlaps; /* or forbids */
    bool all_devices;
    bool every_shard;
    bool has_generated_spec; /* its resource spec was made for this job */
    bool divides_scripts;    /* among shards, as shard/scripts.h says */
};

typedef VEC(struct run_spec) run_list;

struct run_choice {
    str_list sets;
    str_list emulations;
    str_list names;          /* keep only runs of these names, if there are any */
    variable_list arguments; /* override the file's variables */
};

/* The sets that the choice names, checked against the file. */
bool runs_resolve_sets(struct arena *arena, const struct testset *testset,
                       const struct run_choice *choice, str_list *out, struct error *err);

/* `directory` is the absolute test directory, or NULL if none is known. */
bool runs_choose(struct arena *arena, const struct testset *testset,
                 const struct run_choice *choice, const char *directory, run_list *out,
                 struct error *err);

/* Reads one <run>, but not its `sets`. */
bool run_spec_read(struct arena *arena, const struct testset *testset,
                   const struct xml_element *element, const variable_list *arguments,
                   const char *directory, struct run_spec *out, struct error *err);

/* The run of `rtest -- COMMAND`. */
struct run_spec run_spec_from_words(struct arena *arena, const str_list *words);

/* The line of the testset where this piece of the command is written, as near as can be told. */
int run_spec_line_of(const struct run_spec *run, const char *piece);

/* How many of the job's workers the run may use. */
size_t run_spec_workers(const struct run_spec *run, size_t workers);

#endif
