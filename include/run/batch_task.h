/* The task that starts a batch's process, follows its cases, and gathers the evidence. */
#ifndef RTEST_RUN_BATCH_TASK_H
#define RTEST_RUN_BATCH_TASK_H

#include "run/program_run.h"

/* Takes a free worker. What does not fit waits for another. */
void batch_task_start(struct program_run *program, struct batch batch);

#endif
