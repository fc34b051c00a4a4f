/* The task that starts a batch's process, follows its cases, and gathers the evidence. */
#ifndef RTEST_RUN_BATCH_TASK_H
#define RTEST_RUN_BATCH_TASK_H

#include "run/program_run.h"

/* What the framework has to be told of the batch, apart from its files and its port. */
struct batch_request batch_task_request(struct arena *arena, struct program_run *program,
                                        const struct batch *batch);

/* Whether one process can be asked for all the batch's cases. */
bool batch_task_fits(struct program_run *program, const struct batch *batch);

/* Takes a free worker. What does not fit waits for another. */
void batch_task_start(struct program_run *program, struct batch batch);

#endif
