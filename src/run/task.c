#include "run/task.h"

#include "framework/gtest/gtest.h"
#include "os/clock.h"
#include "os/env.h"

/* Seconds added to a limit per case while no case is open, since a program's start-up is none. */
static const double SET_UP_ALLOWANCE = 5;

struct task *task_create(struct unit *unit, size_t worker)
{
    struct arena *arena = arena_create();
    struct task *task = ARENA_NEW(arena, struct task);
    *task = (struct task){
        .arena = arena,
        .unit = unit,
        .worker = worker,
        .launch = unit->program->launch,
        .scratch = session_scratch(unit->turn->session, arena),
        .started = clock_now(),
    };
    task->activity_since = task->started;
    task->launch.env = env_copy(arena, &task->launch.env);
    capture_open(&task->capture, arena, unit->turn, unit->program->name, false);
    const struct devices *devices = &unit->turn->options->devices;
    if (unit->turn->spec->all_devices)
        devices_assign_all(arena, devices, &task->launch.env);
    else
        task->device = devices_assign(arena, devices, worker, &task->launch.env);
    return task;
}

static void on_output(void *context, const char *bytes, size_t length)
{
    struct task *task = context;
    task->type->output(task, bytes, length);
}

static void on_report(void *context, size_t connection, const char *bytes, size_t length)
{
    struct task *task = context;
    task->has_connected = true;
    task->unit->program->framework->read_report(task->observer, connection, bytes, length);
}

static void on_end(void *context, const struct ending *ending)
{
    struct task *task = context;
    capture_close(&task->capture);
    turn_note_leftovers(task->unit->turn, task->unit->program->name, ending);
    if (!ending->stopped)
        task->stop = STOP_NONE;
    task->type->end(task, ending);
    task->activity = NULL;
    task->over = true;
}

/* Only rtest can apply such a filter, and it cannot to a script's cases. */
static void drop_oversized_filter(struct task *task)
{
    struct turn *turn = task->unit->turn;
    if (!command_has_oversized_filter(&(struct command){.launch = task->launch}))
        return;
    env_set(task->arena, &task->launch.env, GTEST_FILTER_VARIABLE, NULL);
    event_warning(&turn->session->sink,
                  "%s runs without GTEST_FILTER, which is too long for the environment",
                  task->unit->program->name);
}

bool task_start(struct task *task, struct batch_request *request, struct error *err)
{
    static const struct process_handlers handlers = {on_output, on_report, on_end};
    const struct framework *framework = task->unit->program->framework;
    struct listener listener;
    bool listens = request && framework->wants_port && loopback_listen(&listener);
    task->over = true;
    if (request) {
        request->scratch = task->scratch;
        request->port = listens ? listener.port : 0;
        if (!framework->prepare_batch(task->arena, &task->launch, request, &task->report, err)) {
            if (listens)
                loopback_close(&listener);
            return false;
        }
    }
    drop_oversized_filter(task);
    task->process = process_start(task->unit->turn->session->supervisor, &task->launch,
                                  listens ? &listener : NULL, &handlers, task, err);
    task->over = !task->process;
    return !task->over;
}

void task_follow(struct task *task, double now)
{
    const struct framework *framework = task->unit->program->framework;
    struct observer *observer = task->observer;
    if (!observer)
        return;
    if (framework->catch_up)
        framework->catch_up(observer);
    if (observer->started + observer->ended != task->seen_events)
        task->activity_since = now;
    task->seen_events = observer->started + observer->ended;
    task->activity = observer->open_case;
}

double task_case_deadline(const struct task *task, double limit)
{
    bool is_between_cases = task->observer && !task->observer->open_case;
    return clock_deadline(task->activity_since, limit) +
           (is_between_cases ? SET_UP_ALLOWANCE + task->unit->pace.listing : 0);
}

void task_stop(struct task *task, enum stop stop)
{
    if (task->stop || task->over)
        return;
    task->stop = stop;
    process_stop(task->process);
}

struct venue task_venue(const struct task *task, double started)
{
    return (struct venue){task->capture.log_path, task->device, MAX(started, task->started),
                          (uint16_t)(task->worker + 1)};
}

bool task_output_is_scanned(const struct task *task)
{
    const struct turn *turn = task->unit->turn;
    return turn->failure_regex && !task->capture.live &&
           (!task->unit->program->test || turn->command.ctest.verbose);
}
