/* What an experiment of the inquiry needs besides a worker. */
#ifndef RTEST_JOB_EXPERIMENT_H
#define RTEST_JOB_EXPERIMENT_H

#include "execute/batch_run.h"
#include "job/program_run.h"
#include "task/loop.h"

/* Returns whether the batch may start, and then tells the user what it is for. Otherwise the
 * inquiry has been told. */
bool experiment_admit(struct program_run *program, struct batch batch, struct batch_sink sink);

/* Runs the batch to its end on idle workers, with no other process or with its neighbours. */
void experiment_run_alone(struct program_run *program, struct batch batch, struct batch_sink sink,
                          const struct task_source *outer);

#endif
