/* Runs a run's programs on its workers, in the order that their dependencies allow. */
#ifndef RTEST_RUN_SCHEDULER_H
#define RTEST_RUN_SCHEDULER_H

#include "run/lifecycle.h"

/* Lists and runs all programs of the runs' plans, with rtest starting each process. Several runs
 * must share their workers. */
void scheduler_run_programs(struct run *const *runs, size_t count);

/* Takes programs that may have begun already to their ends. `start` is called with a worker free,
 * and either starts a task or drops the batch. */
void scheduler_run(struct run *run, program_run_list programs,
                   void (*start)(struct program_run *program, struct batch batch));

#endif
