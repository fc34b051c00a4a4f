#include "task/pool.h"

#include "base/number.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/signals.h"
#include "task/task.h"

static const double PROGRESS_INTERVAL = 0.1;

enum {
    DESCRIPTORS_RESERVED = 12,
    DESCRIPTORS_PER_TASK = 5,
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
    size_t limit = MAX(host_descriptor_limit(), DESCRIPTORS_RESERVED + DESCRIPTORS_PER_TASK);
    size_t possible = (limit - DESCRIPTORS_RESERVED) / DESCRIPTORS_PER_TASK;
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

/* Lets each task catch up with its process, and ends those that are over. */
static void follow_tasks(struct pool *pool)
{
    for (size_t worker = 0; worker < pool->workers; worker++) {
        struct task *task = pool->tasks[worker];
        if (task)
            task_follow(task);
        if (task && task->is_over)
            task_finish(task);
    }
}

/* Stops the tasks whose time is up. Returns when the next one's will be, and counts them all. */
static double enforce_limits(struct pool *pool, size_t *count)
{
    double wake = NEVER;
    double now = clock_now();
    *count = 0;
    for (size_t worker = 0; worker < pool->workers; worker++) {
        struct task *task = pool->tasks[worker];
        if (!task)
            continue;
        ++*count;
        if (pool_is_stopped(task->pool) || now >= task->limit.deadline)
            task_stop(task, task->pool->stop ? task->pool->stop : STOP_TASK_LIMIT);
        if (task->is_over)
            wake = now;
        else if (task->stop)
            wake = MIN(wake, task->stop_at);
        else
            wake = MIN(MIN(wake, task->follow_at), MIN(task->limit.deadline, task->pool->deadline));
    }
    return wake;
}

static void emit_progress(const struct pool *pool, const struct task_source *source)
{
    struct arena scratch = {0};
    struct progress progress = {.seconds_left = -1};
    source->describe(source->context, &progress);
    for (size_t worker = 0; worker < pool->workers; worker++) {
        const struct task *task = pool->tasks[worker];
        if (task)
            VEC_PUSH(
                &scratch, &progress.running,
                (struct activity){task->name, task->activity, clock_now() - task->activity_since});
    }
    event_emit(&pool->workspace->sink, &(struct event){EVENT_PROGRESS, .progress = progress});
    arena_free(&scratch);
}

void pool_run(struct pool *pool, const struct task_source *source)
{
    double next_progress = source->describe ? clock_now() + PROGRESS_INTERVAL : NEVER;
    for (;; follow_tasks(pool)) {
        double wake = source->fill(source->context);
        size_t count;
        double limit = enforce_limits(pool, &count);
        if (count == 0)
            return;
        if (source->describe && clock_now() >= next_progress) {
            emit_progress(pool, source);
            next_progress = clock_now() + PROGRESS_INTERVAL;
        }
        event_emit(&pool->workspace->sink, &(struct event){.kind = EVENT_IDLE});
        supervisor_wait(pool->workspace->supervisor, MIN(MIN(wake, limit), next_progress));
    }
}
