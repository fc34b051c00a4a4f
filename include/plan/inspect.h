/* Finds the runs' cases and the decisions about them, and runs none. */
#ifndef RTEST_PLAN_INSPECT_H
#define RTEST_PLAN_INSPECT_H

#include "plan/plan.h"
#include "select/inventory.h"

struct inspector {
    const struct run_options *options;
    struct workspace *workspace;
    struct inventory *inventory; /* to fill */
    bool wants_deselected;       /* the tests that ctest's selection leaves out, too */
    bool wants_notes; /* those of plan/notes.h on ctest's tests, in the workspace's sink */

    /* Is told of each run or program whose cases stay unknown. */
    void (*fail)(void *context, size_t run, const char *name, const char *message);
    void *context;
};

void inspect_runs(const struct inspector *inspector, const run_list *runs);

#endif
