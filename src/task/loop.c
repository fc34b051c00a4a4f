#include "task/loop.h"

#include "os/clock.h"

static const double PROGRESS_INTERVAL = 0.1;

/* Lets each task catch up with its process, and ends those that are over. */
static void follow_tasks(struct pool *pool)
{
    for (size_t worker = 0; worker < pool->workers; worker++) {
        struct task *task = pool->tasks[worker];
        if (!task)
            continue;
        bool is_capturing = task_advance_captures(task, &(double){NEVER});
        task_follow(task);
        if (task->is_over && !is_capturing)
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
        bool is_timed = task->is_over || !task->process || !process_is_being_read(task->process);
        double deadline = is_timed ? MAX(task->limit.deadline, task->spared_until) : NEVER;
        if (pool_is_stopped(task->pool) || now >= deadline)
            task_stop(task, task->pool->stop ? task->pool->stop : STOP_TASK_LIMIT);
        else if (task->stop && !task->is_warned)
            task_stop(task, task->stop);
        if (task_advance_captures(task, &wake) && (task->stop || task->is_over))
            continue;
        if (task->is_over || (task->stop && !task->is_warned))
            wake = now;
        else if (task->stop)
            wake = MIN(wake, task->stop_at);
        else
            wake = MIN(MIN(wake, MIN(task->follow_at, task->dialogs_at)),
                       MIN(deadline, task->pool->deadline));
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

void loop_run(struct pool *pool, const struct task_source *source)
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

static double start_nothing(void *context)
{
    (void)context;
    return NEVER;
}

void loop_run_as_written(struct task *task)
{
    task->passes_output_on = task->needs_all_devices = task->launch.inherit_stdin = true;
    task_start(task, NULL);
    loop_run(task->pool, &(struct task_source){.fill = start_nothing});
}
