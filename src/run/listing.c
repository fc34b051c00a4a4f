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
    struct unit *unit = task->unit;
    const char *output = excerpt_text(task->state, task->arena);
    if (*output)
        capture_add(&task->capture, output, strlen(output));
    capture_close(&task->capture);
    struct venue venue = task_venue(task, task->started);
    unit_report_outside(unit,
                        &(struct outcome){
                            .status = status,
                            .seconds = clock_now() - task->started,
                            .message = str_format(task->arena, "cannot list its cases: %s", cause),
                            .output = excerpt_text(&task->capture.excerpt, task->arena),
                        },
                        &venue);
    unit->catalog.cases.count = unit->records.count;
    unit->state = UNIT_READY;
    if (unit->program->discovered.count > 0 && !unit->turn->options->inspector)
        unit_settle(unit, STATUS_NOT_RUN, "its program could not list its cases");
}

/* A program that finds no GPU may leave before it lists, in a way that its test calls a skip. */
static void fail_or_skip(struct task *task, const struct ending *ending, const char *cause)
{
    const struct ctest_test *test = task->unit->program->test;
    struct buffer output = buffer_new(task->arena);
    buffer_add(&output, excerpt_text(task->state, task->arena));
    struct ctest_verdict verdict = {0};
    if (test)
        verdict = ctest_test_judge(task->arena, test, ending, &output);
    if (verdict.status == STATUS_SKIPPED)
        unit_settle(task->unit, STATUS_SKIPPED, verdict.message);
    else
        fail(task, ending->signal ? STATUS_CRASHED : STATUS_FAILED, cause);
}

/* ctest's properties can fail a process that runs no case, so that one is started all the same. */
static void select_listed(struct unit *unit)
{
    size_t dropped = unit->turn->dropped;
    unit_select(unit);
    if (program_is_judged_whole(unit->program) && unit->program->discovered.count == 0 &&
        unit->waiting == 0 && unit->turn->dropped == dropped && !unit->turn->options->inspector)
        VEC_PUSH(unit->arena, &unit->groups, (struct group){.kind = GROUP_BLIND});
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
        fail_or_skip(task, ending, str_format(arena, "it %s", ending_describe(arena, ending)));
    else if (!unit->program->framework->read_listing(
                 task->scratch, excerpt_text(task->state, arena),
                 unit->ran_blind ? &resumed : &unit->catalog, &err))
        fail_or_skip(task, ending, err.message);
    else if (unit->ran_blind)
        unit_resume(unit, &resumed);
    else
        select_listed(unit);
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
