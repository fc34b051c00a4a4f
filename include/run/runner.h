/* Takes a job's runs in order, or side by side where they may overlap. */
#ifndef RTEST_RUN_RUNNER_H
#define RTEST_RUN_RUNNER_H

#include "judge/emptiness.h"
#include "run/notes.h"

struct runner {
    /* Set by the caller. */
    struct arena *arena;
    const struct run_options *options;
    struct workspace workspace;

    bool has_refused; /* a run could not honour the options */
    struct selection_count count;
    size_t selected;         /* cases of any shard, but not fixtures that served none */
    const char *filter_hint; /* why --filter left a run nothing, or NULL */
    struct notes notes;
};

/* Fails if it is plain already that a run cannot honour the options. Starts nothing. */
bool runner_check(const struct run_options *options, const run_list *runs, struct error *err);

/* Emits everything between the job's first event and its last. */
void runner_run(struct runner *runner, const run_list *runs);

#endif
