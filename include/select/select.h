/* The one place that decides whether a case runs. `run`, `list` and `explain` all ask here. */
#ifndef RTEST_SELECT_SELECT_H
#define RTEST_SELECT_SELECT_H

#include "command/program.h"
#include "select/rerun.h"
#include "testset/rules.h"

/* The steps that can drop a case, in the order in which they are taken. */
enum step {
    STEP_NONE,      /* it runs */
    STEP_SET,       /* the set does not call its program */
    STEP_CTEST,     /* ctest's own selection */
    STEP_FILTER,    /* the command's filter */
    STEP_OWN_SHARD, /* GTEST_SHARD_INDEX in the command's environment */
    STEP_EXCLUDE,
    STEP_OPTION,   /* --filter */
    STEP_RERUN,    /* --rerun-failed */
    STEP_SHARD,    /* --shard */
    STEP_DISABLED, /* it is selected, and reported as skipped */
};

struct decision {
    enum step step;
    const char *pattern;     /* that dropped it; NULL if no positive pattern took it */
    const struct rule *rule; /* for STEP_EXCLUDE */
    size_t position;         /* of the pattern in the rule */
};

struct listing {
    struct catalog catalog;
    struct decision *decisions;
};

struct selector {
    const char *run;
    rule_list rules;
    const struct filter *filter; /* or NULL */
    struct rerun *rerun;         /* or NULL */
};

/* The steps from STEP_EXCLUDE on. `is_needed` says that other tests rely on the program, so that
 * only an <exclude> may drop it. */
struct decision select_case(const struct selector *selector, const struct program *program,
                            const struct test_case *test_case, bool is_needed);

/* A decision for each case. First adds to the catalog any discovered cases that it lacks. */
struct decision *select_cases(struct arena *arena, const struct selector *selector,
                              const struct program *program, struct catalog *catalog,
                              bool is_needed);

/* For each program, whether it is a fixture of one that may run. */
bool *select_needed_fixtures(struct arena *arena, const struct selector *selector,
                             const program_list *programs);

/* One filter that comes as near to the selection as patterns can, for a process whose cases rtest
 * does not choose. `base` may be NULL, and so may `program` to mean any. *exact says whether it
 * says everything. */
const char *select_as_filter(struct arena *arena, const struct selector *selector,
                             const struct filter *base, const char *program, bool *exact);

/* Whether the step is one by which a run may end up empty without being an error. */
bool step_is_deliberate(enum step step);

#endif
