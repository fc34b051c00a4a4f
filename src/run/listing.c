#include "run/listing.h"

#include "base/number.h"
#include "os/clock.h"

enum {
    OUTPUT_LIMIT = 16 * 1024 * 1024
};

/* A listing that works leaves no log. */
static void on_output(struct task *task, const char *bytes, size_t length)
{
    excerpt_add(task->state, bytes, length);
}

static double tick(struct task *task, double now)
{
    (void)now;
    return clock_deadline(task->started, task->unit->turn->options->list_timeout);
}

static void fail(struct task *task, enum status status, const char *cause)
{
    const char *output = excerpt_text(task->state, task->arena);
    if (*output)
        capture_add(&task->capture, output, strlen(output));
    capture_close(&task->capture);
    struct venue venue = task_venue(task, task->started);
    unit_report_outside(task->unit,
                        &(struct outcome){
                            .status = status,
                            .seconds = clock_now() - task->started,
                            .message = str_format(task->arena, "cannot list its cases: %s", cause),
                            .output = excerpt_text(&task->capture.excerpt, task->arena),
                        },
                        &venue);
    task->unit->catalog.cases.count = task->unit->records.count;
    task->unit->state = UNIT_READY;
}

static void end(struct task *task, const struct ending *ending)
{
    struct unit *unit = task->unit;
    struct arena *arena = task->arena;
    struct catalog resumed = {.arena = arena};
    struct error err;
    unit->pace.listing = clock_now() - task->started;
    if (task->stop == STOP_OWN_LIMIT)
        fail(task, STATUS_TIMEOUT,
             str_format(arena, "it took more than %s (--list-timeout)",
                        number_format_duration(arena, unit->turn->options->list_timeout)));
    else if (task->stop)
        unit->state = UNIT_UNLISTED;
    else if (!ending_is_clean(ending))
        fail(task, ending->signal ? STATUS_CRASHED : STATUS_FAILED,
             str_format(arena, "it %s", ending_describe(arena, ending)));
    else if (!unit->program->framework->read_listing(
                 task->scratch, excerpt_text(task->state, arena),
                 unit->ran_blind ? &resumed : &unit->catalog, &err))
        fail(task, STATUS_FAILED, err.message);
    else if (unit->ran_blind)
        unit_resume(unit, &resumed);
    else
        unit_select(unit);
}

void listing_start(struct task *task)
{
    static const struct task_type type = {on_output, tick, end};
    struct excerpt output = excerpt_new(task->arena, OUTPUT_LIMIT, EXCERPT_TAIL);
    task->type = &type;
    task->state = arena_copy(task->arena, &output, sizeof output);
    task->activity = "(listing its cases)";
    task->unit->state = UNIT_LISTING;
    task->unit->program->framework->prepare_listing(task->arena, &task->launch, task->scratch);
    struct error err;
    if (!task_start(task, NULL, &err))
        fail(task, STATUS_FAILED, err.message);
}
