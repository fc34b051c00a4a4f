/* The one loop that waits for processes. It keeps a pool's workers busy, and enforces the limits.
 */
#ifndef RTEST_TASK_LOOP_H
#define RTEST_TASK_LOOP_H

#include "task/task.h"

struct task_source {
    /* Starts tasks on free workers, unless the pool is stopped. Returns when to ask again if no
     * task ends before, or NEVER. */
    double (*fill)(void *context);
    /* Optional. Gives the counts and the time left. Without it, no progress is shown. */
    void (*describe)(void *context, struct progress *progress);
    void *context;
};

/* Returns when no task runs and the source starts none. */
void loop_run(struct pool *pool, const struct task_source *source);

/* Runs one task to its end, with its output passed on, as a command that runs as written. */
void loop_run_as_written(struct task *task);

#endif
