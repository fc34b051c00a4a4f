#include "task/pool.h"

#include "base/number.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/signals.h"
#include "task/task.h"

enum {
    DESCRIPTORS_RESERVED = 12,
    DESCRIPTORS_PER_TASK = 5,
    DESCRIPTORS_PER_WATCH = 4,
};

struct pool pool_create(struct arena *arena, struct workspace *workspace, double time_max)
{
    return (struct pool){.arena = arena,
                         .workspace = workspace,
                         .workers = 1,
                         .tasks = ARENA_ARRAY(arena, struct task *, 1),
                         .time_max = time_max,
                         .deadline = clock_deadline(clock_now(), time_max)};
}

void pool_set_workers(struct pool *pool, size_t workers)
{
    size_t each = DESCRIPTORS_PER_TASK + (pool->workspace->reuse ? DESCRIPTORS_PER_WATCH : 0);
    size_t limit = MAX(host_descriptor_limit(), DESCRIPTORS_RESERVED + each);
    size_t possible = (limit - DESCRIPTORS_RESERVED) / each;
    if (possible < workers)
        event_warning(&pool->workspace->sink,
                      "the limit on open files (ulimit -n) allows %zu worker%s, not %zu", possible,
                      str_plural(possible), workers);
    pool->workers = MIN(workers, possible);
    pool->tasks = ARENA_ARRAY(pool->arena, struct task *, pool->workers);
}

void pool_share_workers(struct pool *pool, const struct pool *host)
{
    pool->workers = host->workers;
    pool->tasks = host->tasks;
    pool->is_shared = true;
    pool->idle_since = clock_now();
}

/* The moment up to which time_max has been counted. */
static double time_counted(const struct pool *pool)
{
    return pool->is_shared && pool->running == 0 ? pool->idle_since : clock_now();
}

void pool_add_task(struct pool *pool, struct task *task)
{
    pool->deadline += MAX(task->started - time_counted(pool), 0);
    pool->tasks[task->worker] = task;
    pool->running++;
}

void pool_remove_task(struct pool *pool, const struct task *task)
{
    pool->tasks[task->worker] = NULL;
    pool->running--;
    pool->idle_since = clock_now();
}

void pool_cancel(struct pool *pool, const char *reason)
{
    if (pool->stop)
        return;
    pool->stop = STOP_CANCELLED;
    pool->stop_reason = reason;
}

bool pool_is_stopped(struct pool *pool)
{
    struct arena *arena = pool->arena;
    int number = pool->ignores_stop ? 0 : signals_stop_requested();
    if (!pool->stop && number) {
        pool_cancel(pool, str_format(arena, "interrupted by %s", signals_describe(arena, number)));
    } else if (pool->workspace->stop_reason && !pool->ignores_stop) {
        pool_cancel(pool, pool->workspace->stop_reason);
    } else if (!pool->stop && time_counted(pool) >= pool->deadline) {
        pool->stop = STOP_TIME_MAX;
        pool->stop_reason = str_format(arena, "the run reached its time_max of %s",
                                       number_format_duration(arena, pool->time_max));
    }
    return pool->stop != STOP_NONE;
}

double pool_time_left(const struct pool *pool, double limit)
{
    double left = MAX(pool->deadline - clock_now(), 0.001);
    return limit > 0 ? MIN(limit, left) : left;
}
