#include "task/task.h"

#include "base/number.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/signals.h"
#include "os/slurm.h"
#include "os/watch.h"
#include "task/admission.h"
#include "task/gpu_resources.h"
#include "task/gpu_roll.h"

static const double LAST_MOMENT_SECONDS = 1;

enum {
    SATURATED_PERCENT = 90
};

static void pass_on(const struct task *task, const char *bytes, size_t length)
{
    event_emit(&task->pool->workspace->sink,
               &(struct event){EVENT_OUTPUT, .output = {bytes, length}});
}

static void pass_on_labelled(void *context, const char *line, size_t length)
{
    const struct task *task = context;
    struct arena scratch = {0};
    struct buffer text = buffer_new(&scratch);
    buffer_printf(&text, "%zu: ", task->worker + 1);
    buffer_add_bytes(&text, line, length);
    buffer_add(&text, text.data[text.length - 1] == '\n' ? "" : "\n");
    pass_on(task, text.data, text.length);
    arena_free(&scratch);
}

struct task *task_create(struct pool *pool, const struct task_type *type, const char *name,
                         struct demand demand, const struct launch *launch)
{
    struct arena *arena = arena_create();
    struct task *task = ARENA_NEW(arena, struct task);
    *task = (struct task){
        .arena = arena,
        .pool = pool,
        .type = type,
        .name = name,
        .program = launch->path,
        .demand = demand,
        .worker = admission_choose_worker(pool, &demand),
        .scratch = workspace_scratch(pool->workspace, arena),
        .started = clock_now(),
        .launch = *launch,
        .keeps_log = true,
        .needs_all_devices = pool->gives_all_devices,
        .limit.deadline = NEVER,
        .follow_at = NEVER,
        .stop_at = NEVER,
        .dialogs_at = dialog_watch_start(),
    };
    task->activity_since = task->started;
    task->labelled = lines_new(arena, pass_on_labelled, task);
    task->wrapping.scratch = task->scratch;
    task->launch.env = env_copy(arena, &launch->env);
    gpu_resources_offer(pool, &demand);
    if (demand.test)
        task->resources =
            resources_take(arena, &pool->resources, &demand.test->resources, &task->launch.env);
    for (size_t worker = 0; worker < pool->workers; worker++) {
        struct task *other = pool->tasks[worker];
        if (other && admission_share_gpu(other, task))
            other->has_shared_gpu = task->has_shared_gpu = true;
    }
    pool_add_task(pool, task);
    return task;
}

void task_record_output(struct task *task, const char *bytes, size_t length)
{
    struct workspace *workspace = task->pool->workspace;
    if (task->keeps_log)
        workspace_log(workspace, task->arena, &task->log, task->name, bytes, length);
    if (task->labels_output)
        lines_feed(&task->labelled, bytes, length);
    else if (task->passes_output_on)
        pass_on(task, bytes, length);
}

static void on_output(void *context, const char *bytes, size_t length)
{
    struct task *task = context;
    task_record_output(task, bytes, length);
    task->type->output(task, bytes, length);
}

static void on_port(void *context, size_t connection, const char *bytes, size_t length)
{
    struct task *task = context;
    task->type->port(task, connection, bytes, length);
}

static void on_gpu(void *context, const struct gpu_use *use)
{
    struct task *task = context;
    if (use->busy >= 0)
        task->saturated_at = use->busy >= SATURATED_PERCENT ? clock_now() : 0;
    task->type->gpu(task, use);
}

struct capture *task_capture(struct task *task, struct capture_request request)
{
    struct capture *capture = capture_start(task->arena, task->pool->workspace, request);
    VEC_PUSH(task->arena, &task->captures, capture);
    return capture;
}

static bool is_capturing(const struct task *task)
{
    VEC_EACH (capture, &task->captures)
        if (!capture_is_done(*capture))
            return true;
    return false;
}

void task_capture_all(struct task *task, enum occasion occasion)
{
    if (is_capturing(task)) /* a crash */
        return;
    task->own_capture = task_capture(
        task, (struct capture_request){
                  occasion, process_members(task->arena, task->process), .program = task->program,
                  .case_name = str_or(task->activity, task->name), .device = task->device,
                  .before_resuming = task->type->overrun, .context = task});
}

static void on_crash(void *context, process_id pid, const struct crash *crash)
{
    struct task *task = context;
    member_list members = {0};
    VEC_PUSH(task->arena, &members, (struct member){.pid = pid});
    task_capture(task, (struct capture_request){OCCASION_CRASH, members, .crash = crash});
}

static bool is_in_own_code(const struct stacks *stacks)
{
    if (stacks && stacks->threads.count > 0)
        VEC_EACH (frame, &stacks->threads.items[0].frames)
            if (frame->is_own)
                return true;
    return false;
}

/* Of several crashes the last counts, but not that of a launcher which passes the signal on. */
struct last_moment task_last_moment(const struct task *task)
{
    struct last_moment last = capture_findings(task->own_capture);
    for (size_t i = 0; !task->own_capture && i < task->captures.count; i++) {
        const struct last_moment crash = capture_findings(task->captures.items[i]);
        last = i == 0 || is_in_own_code(crash.stacks) ? crash : last;
    }
    return last;
}

static void release_captures(struct task *task)
{
    VEC_EACH (capture, &task->captures)
        if (capture_is_done(*capture))
            capture_release(*capture);
}

bool task_advance_captures(struct task *task, double *wake)
{
    if (!task->stop && task->launch.traced && is_capturing(task))
        task->spared_until = NEVER;
    else if (task->spared_until == NEVER)
        task->spared_until = clock_now() + LAST_MOMENT_SECONDS;
    VEC_EACH (capture, &task->captures) {
        if (task->pool->stop == STOP_CANCELLED)
            capture_hurry(*capture);
        double due = capture_advance(*capture);
        *wake = MIN(*wake, due);
    }
    /* A process that is about to be stopped stays as it is until its signal has been sent. */
    if (!task->stop || task->is_warned || task->is_over)
        release_captures(task);
    return is_capturing(task);
}

static struct process_end describe_end(const struct task *task)
{
    struct arena *arena = task->arena;
    switch (task->stop) {
    case STOP_NONE:
        if (task->dialog.cause)
            return (struct process_end){END_CRASH, 0, task->dialog.cause};
        if (task->launchers && launchers_have(task->launchers, LAUNCHER_TIMEOUT) &&
            !task->ending.death && task->ending.code == LAUNCHER_TIMEOUT_STATUS)
            return (struct process_end){END_TIMEOUT, 0,
                                        "ran past the limit of its launcher, timeout"};
        return process_end_of(arena, &task->ending);
    case STOP_INTERRUPTED:
        return (struct process_end){END_CANCELLED, 0, "interrupted to examine a failure"};
    case STOP_TASK_LIMIT:
        return (struct process_end){END_TIMEOUT, 0,
                                    str_format(arena, "ran past %s of %s", task->limit.name,
                                               number_format_duration(arena, task->limit.seconds))};
    default:
        return (struct process_end){task->stop == STOP_TIME_MAX ? END_TIMEOUT : END_CANCELLED, 0,
                                    task->pool->stop_reason};
    }
}

static void on_end(void *context, const struct ending *ending)
{
    struct task *task = context;
    if (ending->leftovers)
        event_warning(
            &task->pool->workspace->sink,
            "%s exited, but a leftover child process still held its output open; ended %s",
            task->name, ending->leftovers);
    if (ending->untraced && !ending_is_clean(ending))
        capture_note_lack(task->pool->workspace, "no stacks", ending->untraced);
    task->ending = *ending;
    task->ending.leftovers = task->ending.untraced = NULL;
    if (ending->footprint)
        task->ending.footprint = footprint_copy(task->arena, ending->footprint);
    /* It may have exited by itself before the request to stop reached it. */
    task->stop = ending->stopped ? task->stop : STOP_NONE;
    if (!task->stop && slurm_has_ended(ending) && pool_is_stopped(task->pool))
        task->stop = STOP_CANCELLED;
    task->pool->is_cut_short |= task->stop > STOP_TASK_LIMIT;
    task->end = describe_end(task);
    task->seconds = clock_now() - task->started - ending->reading_seconds;
    task->is_over = true;
}

void task_fail(struct task *task, const char *message)
{
    task->end = (struct process_end){END_NOT_STARTED, 0, str_copy(task->arena, message)};
    task->is_over = true;
}

static void give_gpus(struct task *task)
{
    const struct workspace *workspace = task->pool->workspace;
    str_list *env = &task->launch.env;
    if (gpu_resources_show(task->arena, task->pool, task->demand.test, env)) {
        task->gpu = gpu_resources_locate(task->pool, &task->resources);
    } else if (task->needs_all_devices) {
        const struct devices in_use = gpu_roll_in_use(task->arena, workspace);
        devices_assign_all(task->arena, &in_use, env);
    } else if (devices_are_overridden(workspace->devices, env)) {
        task->device = devices_assign(task->arena, workspace->devices, task->worker, env);
    } else {
        size_t position = admission_device_of(task->pool, &task->demand, task->worker);
        task->device = devices_assign(task->arena, workspace->devices, position, env);
        task->gpu = task->device ? gpu_number(position) : GPU_UNPLACED;
    }
}

void task_start(struct task *task, const struct listener *listener)
{
    const struct process_handlers handlers = {on_output, on_port, on_end,
                                              task->type->gpu ? on_gpu : NULL, on_crash};
    const struct workspace *workspace = task->pool->workspace;
    if (!task->deals_out_devices)
        give_gpus(task);
    if (task->bypasses_hip)
        devices_assign_below_hip(task->arena, workspace->devices, &task->launch.env);
    struct error err;
    if (task->launchers &&
        !launchers_wrap(task->arena, task->launchers, &task->wrapping, &task->launch, &err)) {
        if (listener)
            loopback_close(listener);
        task_fail(task, err.message);
        return;
    }
    task->process =
        process_start(workspace->supervisor, &task->launch, listener, &handlers, task, &err);
    if (task->process)
        task_follow(task);
    else
        task_fail(task, err.message);
}

void task_emit_record(const struct task *task, enum process_kind kind, uint32_t program,
                      const char *build)
{
    const struct workspace *workspace = task->pool->workspace;
    const struct process_record record = {kind,
                                          {task->pool->run, program, 0},
                                          task->name,
                                          .build = build,
                                          .worker = (uint16_t)(task->worker + 1),
                                          .started = workspace_time(workspace, task->started),
                                          .seconds = task->seconds,
                                          .case_seconds = kind == PROCESS_TESTS ? task->seconds : 0,
                                          .log = task->log.path};
    event_emit(&workspace->sink, &(struct event){EVENT_PROCESS, .process = record});
}

void task_watch_dialogs(struct task *task, struct dialog_watch *watch, const member_list *members)
{
    struct capture *capture = dialog_watch_look(watch, task->arena, task->pool->workspace, members);
    if (capture)
        VEC_PUSH(task->arena, &task->captures, capture);
}

static void look_for_dialogs(struct task *task)
{
    if (task->type->dialogs) {
        task->type->dialogs(task);
        return;
    }
    struct arena scratch = {0};
    const member_list members = process_members(&scratch, task->process);
    task_watch_dialogs(task, &task->dialog, &members);
    arena_free(&scratch);
}

void task_follow(struct task *task)
{
    if (task->process && !task->is_over && !task->stop && dialog_watch_is_due(&task->dialogs_at))
        look_for_dialogs(task);
    const struct time_limit reached = task->limit;
    if (task->process && task->type->follow)
        task->type->follow(task, clock_now());
    task->limit = task->stop ? reached : task->limit;
}

/* Some processes are warned before they are stopped. Returns the seconds that this one gets, or 0.
 */
static double warn(struct task *task, enum stop stop)
{
    if (stop == STOP_TASK_LIMIT && task->limit.signal)
        return process_signal(task->process, task->limit.signal) ? task->limit.grace : 0;
    return task->stops_last && process_stop_others(task->process, task->stops_last)
               ? LAST_MOMENT_SECONDS
               : 0;
}

/* A case that --fail-fast or an examination cuts short is not suspected of hanging. */
static void capture_before_stop(struct task *task, enum stop stop)
{
    enum occasion occasion = stop == STOP_CANCELLED ? OCCASION_CANCELLATION : OCCASION_TIMEOUT;
    bool may_hang = stop == STOP_CANCELLED ? signals_stop_requested() : stop != STOP_INTERRUPTED;
    if (may_hang && task->type->capture && capture_is_wanted(task->pool->workspace, occasion)) {
        process_condemn(task->process);
        task->type->capture(task, occasion);
    }
}

void task_stop(struct task *task, enum stop stop)
{
    /* A grace period may last a minute, which a job that is being stopped does not have. */
    bool ends_grace = task->stop == STOP_TASK_LIMIT && stop > STOP_TASK_LIMIT;
    if (task->is_over || (task->is_warned && clock_now() < task->stop_at && !ends_grace))
        return;
    if (!task->stop) {
        task->stop = stop;
        capture_before_stop(task, stop);
        task_follow(task);
    }
    if (is_capturing(task))
        return;
    double wait = task->is_warned ? 0 : warn(task, stop);
    task->is_warned = true;
    task->stop_at = clock_deadline(clock_now(), wait);
    if (wait == 0)
        process_stop(task->process);
    release_captures(task);
}

void task_finish(struct task *task)
{
    pool_remove_task(task->pool, task);
    if (task->demand.test)
        resources_release(&task->pool->resources, &task->demand.test->resources, &task->resources);
    lines_finish(&task->labelled);
    task->type->end(task);
    workspace_close_log(task->pool->workspace, &task->log);
    arena_destroy(task->arena);
}
