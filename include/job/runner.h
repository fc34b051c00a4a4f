/* Takes a job's runs in order, or side by side where they may overlap. */
#ifndef RTEST_JOB_RUNNER_H
#define RTEST_JOB_RUNNER_H

#include "result/run.h"

struct runner {
    /* Set by the caller. */
    struct arena *arena;
    const struct run_options *options;
    struct workspace workspace;

    struct totals totals;
    bool is_later_round; /* of --repeat, whose measured times would only repeat a note */
};

/* Fails if it is plain already that a run cannot honour the options. Starts nothing. */
bool runner_check(const struct run_options *options, const run_list *runs, struct error *err);

/* Emits everything between the job's first event and its last. */
void runner_run(struct runner *runner, const run_list *runs);

#endif
