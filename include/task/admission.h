/* Whether a task can start now, and on which worker. */
#ifndef RTEST_TASK_ADMISSION_H
#define RTEST_TASK_ADMISSION_H

#include "task/pool.h"

/* What keeps a task from starting, or NULL. Tasks that wait for the same thing get equal texts,
 * which last as long as the demand's test. Sets the pool's `has_waited_for_resources`. */
const char *admission_obstacle(struct pool *pool, const struct demand *demand);

/* The free worker whose GPU has room and the fewest tasks, or `pool->workers` if there is none. */
size_t admission_choose_worker(const struct pool *pool, const struct demand *demand);

/* The position in --devices of the GPU that a task gets on this worker, or SIZE_MAX if the worker
 * has none left. */
size_t admission_device_of(const struct pool *pool, const struct demand *demand, size_t worker);

/* Whether no worker has a task. */
bool admission_is_idle(const struct pool *pool);

/* Whether the two could be using the same GPU. */
bool admission_share_gpu(const struct task *a, const struct task *b);

/* How many tasks are on the task's GPU if that has no time to spare, and else 0. */
size_t admission_count_contenders(const struct task *task);

/* Tells task/level.h how the GPUs are doing. */
void admission_update_level(struct pool *pool, double now);

/* How many workers that level leaves, on the GPUs that are not retired. */
size_t admission_count_usable(const struct pool *pool);

#endif
