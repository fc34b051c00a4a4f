/* Runs a run's programs on its workers, in the order that their dependencies allow. */
#ifndef RTEST_JOB_SCHEDULER_H
#define RTEST_JOB_SCHEDULER_H

#include "execute/batch_run.h"
#include "job/lifecycle.h"

/* Lists and runs all programs of the runs' plans, with rtest starting each process. Several runs
 * must share their workers. */
void scheduler_run_programs(struct run *const *runs, size_t count);

/* Is called with a worker free. It starts a task, or else refuses the batch and returns NULL. */
typedef struct task *batch_starter(struct workload *program, struct batch batch,
                                   struct batch_sink sink);

/* Takes programs that may have begun already to their ends. */
void scheduler_run(struct run *run, program_run_list programs, batch_starter *start);

#endif
