/* The cases of some runs, each with the decision about it: what `list` and its kin work from. */
#ifndef RTEST_SELECT_INVENTORY_H
#define RTEST_SELECT_INVENTORY_H

#include "select/select.h"

/* What --reuse would do with a case. Zeroed, the case does not run anyway. */
struct reuse_answer {
    double time;          /* of the pass that stands for it, or 0 */
    const char *obstacle; /* why none does */
};

struct listed_program {
    size_t run;
    uint32_t position;
    const char *name;
    const char *executable;            /* its file name, which ctest's tests may share */
    const char *path;                  /* of that file; NULL if it is unknown, as for saved cases */
    const struct framework *framework; /* NULL if it has no cases */
    struct catalog catalog;
    struct decision *decisions;       /* one for each case */
    const struct reuse_answer *reuse; /* likewise; NULL without --reuse */
    const char *spec;                 /* as in struct request */
    enum split split;
    size_t slots; /* the workers that a process of it keeps from others; 0 if unknown */

    /* Of ctest's tests, so that another selection can be tried on them. */
    const char **tests; /* for each case the test that runs it, or NULL; NULL without ctest */
    str_list labels;
    const char *own_filter; /* that the test sets, so that ctest's environment cannot */
    bool is_discovered;
    bool is_fixture;
    bool is_disabled;
    bool runs_disabled;
    bool takes_all; /* only negative patterns narrow its filter */

    /* As much of the program as it takes to name and select its cases just as a run does. */
    struct program likeness;
};

struct listed_run {
    const char *name;
    const char *command;
    bool has_failed; /* so some of its cases are unknown */

    /* Only where ctest was asked, and for the tests that its selection leaves out too. */
    const char *tree;      /* the directory; else NULL */
    ctest_test_list tests; /* with only their names, labels and `disabled` */
    bool lacks_deselected; /* some of those could not be listed */
};

struct inventory {
    struct arena *arena;
    VEC(struct listed_run) runs;
    VEC(struct listed_program) programs;
};

struct inventory *inventory_create(struct arena *arena, const run_list *runs);

/* Fills `likeness` from the other members. */
void inventory_make_likeness(struct arena *arena, struct listed_program *listed);

/* Copies what it needs. */
void inventory_add(struct inventory *inventory, size_t run, const struct selection *selection);

void inventory_add_tests(struct inventory *inventory, size_t run, const ctest_test_list *tests);

/* Call it after the last inventory_add. Puts the programs in the order of their runs. */
void inventory_finish(struct inventory *inventory);

/* Whether the run would start the case. */
bool decision_runs(const struct decision *decision);
/* As JSON has it. */
const char *step_name(struct arena *arena, const struct framework *framework, enum step step);

/* Why, in words, and where the testset says so. `source.file` is NULL if it is not the testset. */
struct explanation {
    const char *text;
    struct source_line source;
};

struct explanation inventory_explain(struct arena *arena, const struct testset *testset,
                                     const struct run_spec *run,
                                     const struct listed_program *program, size_t index);

#endif
