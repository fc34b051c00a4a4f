/* The one place that decides whether a case runs. `run`, `list` and `explain` all ask here.
 * It starts nothing, and changes nothing but the selection that it is given. */
#ifndef RTEST_SELECT_SELECT_H
#define RTEST_SELECT_SELECT_H

#include "select/listing.h"
#include "select/rerun.h"
#include "testset/rule_index.h"

/* The steps that can drop a case, in the order in which they are taken. */
enum step {
    STEP_NONE,      /* it runs */
    STEP_SET,       /* the set does not call its program */
    STEP_CTEST,     /* ctest's own selection */
    STEP_FILTER,    /* the command's filter */
    STEP_OWN_SHARD, /* the framework's own sharding, by the command's environment */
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

/* One program of a run, with its cases and the decisions about them. */
struct selection {
    const struct program *program;
    rule_list rules; /* the selector's */
    struct listing listing;
    struct decision *decisions; /* one for each case; NULL until it is selected */
    struct arena arena;         /* of the decisions */
    bool is_needed;             /* as a fixture, so that only an <exclude> may drop it */
    bool is_dropped_by_name;    /* of its ctest test, so that it need not be listed */
    bool is_divided;            /* among shards, case by case */
    bool is_elsewhere;          /* another shard has all of it */
};

typedef VEC(struct selection) selection_list;

struct selector {
    const char *run;
    rule_list rules;
    struct rule_index exclusions; /* among the rules */
    const struct filter *filter;  /* or NULL */
    const struct rerun *rerun;    /* or NULL */
    bool asks_for_case_mode;      /* an option or the run's split does */
    /* Some, or all, of the filter's positive patterns are names of ctest's tests. */
    bool filter_takes_tests;
    bool filter_takes_only_tests;
};

/* Lets --filter name these tests, also where a name holds a ':' or a '-'. */
void selector_learn_tests(struct arena *arena, struct selector *selector,
                          const ctest_test_list *tests);

/* Whether --filter or an exclusion may drop cases. */
bool selector_narrows(const struct selector *selector);

/* Whether rtest must choose the cases and start the programs itself. `ctest_env` is NULL unless the
 * command calls ctest. */
bool select_needs_case_mode(const struct selector *selector, const str_list *ctest_env);

/* An undecided selection for each program, which knows whether it is needed as a fixture. */
selection_list selections_create(struct arena *arena, const struct selector *selector,
                                 const program_list *programs);

/* For when they have been acted on. The second frees the listing too. */
void selection_free_decisions(struct selection *selection);
void selection_free_cases(struct selection *selection);

/* Whether any of the program may run here, as far as can be told without its cases. */
bool select_may_run(const struct selector *selector, const struct selection *selection);

/* Decides about each case of the listing. */
void select_cases(const struct selector *selector, struct selection *selection);
/* The steps from STEP_EXCLUDE on, for one case. */
struct decision select_case(const struct selector *selector, const struct selection *selection,
                            const struct test_case *test_case);

/* One filter that comes as near to the selection as patterns can, for a process whose cases rtest
 * does not choose. `base` may be NULL, and so may `program` to mean any. *exact says whether it
 * says everything. */
const char *select_as_filter(struct arena *arena, const struct selector *selector,
                             const struct filter *base, const struct program *program, bool *exact);

/* Whether the case gets a result. */
bool step_is_selected(enum step step);
/* Whether the step is one by which a run may end up empty without being an error. */
bool step_is_deliberate(enum step step);

#endif
