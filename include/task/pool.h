/* The workers of one run. Every listing, batch, script and call of real ctest is a task on one
 * of them. The pool knows only processes: its callers supply the tasks and take their ends.
 */
#ifndef RTEST_TASK_POOL_H
#define RTEST_TASK_POOL_H

#include <math.h>

#include "judge/evidence.h"
#include "task/workspace.h"

/* Why rtest ends processes. */
enum stop {
    STOP_NONE,
    STOP_INTERRUPTED, /* to make room; its cases will run again */
    STOP_TASK_LIMIT,
    STOP_TIME_MAX,
    STOP_CANCELLED,
};

/* As a demand of memory. */
#define GPU_TO_ITSELF HUGE_VAL

/* What a task needs besides a worker. Zeroed, it needs nothing. */
struct demand {
    const struct ctest_test *test; /* whose locks, slots and resources it takes; may be NULL */
    double gpu_memory;             /* MiB, or GPU_TO_ITSELF */
    bool chooses_gpu;              /* so it could be on any, whichever its worker has */
    bool spares_gpu;               /* its program has been seen to use none */
    size_t gpu;                    /* as in struct experiment */
};

struct pool {
    struct arena *arena;
    struct workspace *workspace;
    uint32_t run; /* its position in the job */
    size_t workers;
    struct task **tasks; /* by worker; NULL where one is free. Some may be another pool's. */
    size_t running;      /* of its own */
    struct resource_spec resources;
    bool spec_counts_all_gpus;     /* in its ids, and not just those of --devices */
    bool has_waited_for_resources; /* with a task that lacked nothing else */
    bool gives_all_devices;        /* to each task, and not one to each worker */
    bool is_shared;
    bool ignores_stop; /* of the job, and so ends only by its time_max */
    double time_max;   /* 0 for none */
    double deadline;
    double idle_since;
    enum stop stop;
    const char *stop_reason;
    bool is_cut_short; /* a task was stopped with the whole pool */
};

/* It has one worker, and its time starts now. */
struct pool pool_create(struct arena *arena, struct workspace *workspace, double time_max);
/* Call it while no task runs. The limit on open files may allow fewer, which gives a warning. */
void pool_set_workers(struct pool *pool, size_t workers);

/* Has the pool use the workers of `host`, which may be itself. From now on its time_max counts only
 * while it has a task, since it may have to wait for the others. */
void pool_share_workers(struct pool *pool, const struct pool *host);

/* How many GPUs the workers are spread over. Without --devices they all have the same. */
static inline size_t pool_count_gpus(const struct pool *pool)
{
    size_t count = MIN(pool->workspace->devices->entries.count, pool->workers);
    return pool->gives_all_devices ? 1 : MAX(count, 1);
}

/* For task/task.c. */
void pool_add_task(struct pool *pool, struct task *task);
void pool_remove_task(struct pool *pool, const struct task *task);

/* Ends all tasks, and starts no more. */
void pool_cancel(struct pool *pool, const char *reason);
/* Whether that was called, a signal came, or time_max is over; `stop_reason` then says which. */
bool pool_is_stopped(struct pool *pool);
/* The seconds until time_max, or `limit` if that is nearer and not 0. */
double pool_time_left(const struct pool *pool, double limit);

#endif
