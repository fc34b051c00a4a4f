/* The task that starts a batch's process, follows its cases, and gathers the evidence. */
#ifndef RTEST_EXECUTE_BATCH_TASK_H
#define RTEST_EXECUTE_BATCH_TASK_H

#include "execute/batch_run.h"
#include "task/task.h"

/* Takes a free worker. The batch's list of cases must last until the sink has been called. */
struct task *batch_task_start(struct workload *program, struct batch batch, struct batch_sink sink);

#endif
