/* Takes a job's runs in order. */
#ifndef RTEST_RUN_RUNNER_H
#define RTEST_RUN_RUNNER_H

#include "run/session.h"

/* Fails if it is plain already that a run cannot honour the options. Starts nothing. */
bool runner_check(const struct run_options *options, const run_list *runs, struct error *err);

struct selector runner_selector(struct arena *arena, const struct run_options *options,
                                const struct run_spec *run);

/* Emits everything between the job's first event and its last. */
void runner_run(struct session *session, const run_list *runs);

#endif
