#include "run/batch.h"

#include "base/number.h"
#include "format/glob.h"
#include "os/clock.h"
#include "os/fs.h"
#include "run/queue.h"
#include "run/reconcile.h"

enum {
    FAILURE_STATUS = 1 /* what a test program exits with when cases failed */
};

/* How a process that did not reach its end came to stop. */
static struct outcome describe_death(const struct batch *batch, const struct ending *ending)
{
    const struct task *task = batch->task;
    struct arena *arena = task->arena;
    struct outcome death = {.status = STATUS_TIMEOUT,
                            .output = excerpt_text(&task->capture.excerpt, arena)};
    if (task->stop == STOP_OWN_LIMIT) {
        death.message =
            str_format(arena, "ran past %s of %s",
                       batch->limit_is_option ? "the --case-timeout" : "ctest's time limit",
                       number_format_duration(arena, batch->limit));
    } else if (task->stop) {
        death.message = turn_stop_reason(batch->unit->turn, arena);
    } else {
        death.status = STATUS_CRASHED;
        death.message = str_format(arena, "the process %s", ending_describe(arena, ending));
    }
    return death;
}

static void blame_case(struct batch *batch, struct outcome open, const struct outcome *death)
{
    struct arena *arena = batch->task->arena;
    const char *message = death->status == STATUS_CRASHED
                              ? str_format(arena, "%s in the middle of this case", death->message)
                              : death->message;
    open.status = death->status;
    open.seconds = clock_now() - batch->task->activity_since;
    open.message = open.message ? str_concat(arena, message, "\n", open.message) : message;
    batch_tell(batch, &open);
}

static void blame_program(struct batch *batch, struct outcome outcome, const char *format,
                          const char *when)
{
    struct venue venue = task_venue(batch->task, clock_now());
    outcome.message = str_concat(batch->task->arena, outcome.message, format, when);
    unit_report_outside(batch->unit, &outcome, &venue);
}

static void judge_completed(struct batch *batch, const struct conclusion *conclusion,
                            const struct ending *ending)
{
    bool said_failed = conclusion->outside.count > 0 || batch->scan.failed.count > 0 ||
                       (conclusion->failed && batch->unit->failed);
    bool is_explained = said_failed && !ending->signal && ending->code == FAILURE_STATUS;
    if (batch->task->stop == STOP_CANCELLED)
        return;
    struct outcome death = describe_death(batch, ending);
    if (!ending_is_clean(ending) && !is_explained) {
        death.status =
            death.status == STATUS_CRASHED && !ending->signal ? STATUS_FAILED : death.status;
        blame_program(batch, death, " after ", "its last case had ended");
    } else if (conclusion->failed && !said_failed) {
        death.status = STATUS_FAILED;
        blame_program(batch, death, ", but ", "it reported a failure outside its cases");
    }
}

/* Where cases cannot be seen to start, the one that kills the process is found by halving. */
static void bisect(struct batch *batch, const index_list *left, const struct outcome *death)
{
    struct unit *unit = batch->unit;
    unit->unplaced_death = (struct outcome){0};
    if (left->count == 1) {
        blame_case(batch,
                   (struct outcome){.name = unit->catalog.cases.items[left->items[0]].name,
                                    .output = death->output,
                                    .order = SIZE_MAX},
                   death);
        return;
    }
    unit->unplaced_death = outcome_copy(unit->arena, death);
    unit->unplaced_death.message =
        str_format(unit->arena, "%s, and no case could be found to blame", death->message);
    size_t half = left->count / 2;
    size_t *cases = arena_copy(unit->arena, left->items, left->count * sizeof *cases);
    VEC_PUSH(unit->arena, &unit->groups,
             (struct group){.cases = {cases + half, left->count - half, left->count - half}});
    VEC_PUSH(unit->arena, &unit->groups, (struct group){.cases = {cases, half, half}});
}

static index_list cases_left(const struct batch *batch)
{
    index_list left = {0};
    VEC_EACH (index, &batch->group.cases) {
        const struct case_record *record = &batch->unit->records.items[*index];
        if (record->state == CASE_CLAIMED && record->failed_in != batch->serial)
            VEC_PUSH(batch->task->arena, &left, *index);
    }
    return left;
}

static void resume_blind(struct batch *batch, const struct conclusion *conclusion, bool can_resume)
{
    struct unit *unit = batch->unit;
    unit->lost_suite = str_copy(unit->arena, conclusion->lost_suite);
    if (can_resume && unit->as_written)
        unit->state = UNIT_UNLISTED;
    else if (can_resume)
        unit_report_outside(
            unit,
            &(struct outcome){.status = STATUS_NOT_RUN,
                              .message = "the remaining cases cannot be resumed: " UNSTABLE_ADVICE},
            NULL);
}

/* Whether asking for a case also starts the one named `other`. */
static bool comes_with(struct arena *arena, const char *name, const char *other)
{
    return glob_match(filter_pattern_for(arena, name), other);
}

/* Gives up the cases that another process would lose in the same way, and passes on the rest. */
static void resume(struct batch *batch, const char *lost_suite, const char *fatal_stranger)
{
    struct unit *unit = batch->unit;
    struct arena *arena = batch->task->arena;
    index_list left = cases_left(batch);
    index_list rest = {0};
    VEC_EACH (index, &left) {
        const char *name = unit->catalog.cases.items[*index].name;
        if (lost_suite && str_starts(name, lost_suite))
            unit_give_up_case(unit, *index, LOST_SUITE_REASON);
        else if (fatal_stranger && comes_with(arena, name, fatal_stranger))
            unit_give_up_case(unit, *index, "no filter tells it from a case that ends the process");
        else
            VEC_PUSH(arena, &rest, *index);
    }
    if (rest.count < batch->group.cases.count)
        batch->aftermath.unreached = rest;
    else if (batch->task->stop != STOP_TIME_MAX)
        VEC_EACH (index, &rest)
            unit_give_up_case(unit, *index, "its process ended before it");
}

static void judge_death(struct batch *batch, const struct conclusion *conclusion,
                        const struct ending *ending)
{
    struct task *task = batch->task;
    const struct outcome death = describe_death(batch, ending);
    const index_list left = cases_left(batch);
    /* A program that could list its cases can start, so silence on the port says nothing. */
    bool may_have_begun = conclusion->began || (left.count > 0 && !task->has_connected);
    bool is_hidden = !task->observer->is_live && may_have_begun && task->stop != STOP_TIME_MAX;
    size_t settled = batch->settled;
    if (conclusion->open.name) {
        blame_case(batch, conclusion->open, &death);
    } else if (is_hidden && left.count > 0) {
        bisect(batch, &left, &death);
        return;
    } else {
        blame_program(batch, death, conclusion->phase ? " in " : " ",
                      str_or(conclusion->phase,
                             conclusion->began ? "between cases" : "before it ran any case"));
    }
    if (batch->group.kind == GROUP_BLIND)
        resume_blind(batch, conclusion, batch->settled > 0 || conclusion->lost_suite || is_hidden);
    else
        resume(batch, conclusion->lost_suite,
               batch->settled == settled ? conclusion->open.name : NULL);
}

/* A process that reached its end must have run what it was asked to, no less and no more. */
static void compare_with_request(struct batch *batch, const struct conclusion *conclusion)
{
    struct unit *unit = batch->unit;
    const struct program *program = unit->program;
    index_list left = cases_left(batch);
    bool can_run_whole = program->discovered.count == 0 && !unit->ran_blind && !unit->is_unstable;
    bool is_unstable = (batch->ran_strangers || left.count > 0) && conclusion->outside.count == 0 &&
                       batch->group.kind == GROUP_FRESH;
    if (is_unstable && can_run_whole) {
        unit->is_unstable = true;
        /* If this process ran everything that it has, it was the whole run. */
        unit->ran_blind = batch->group.cases.count == batch->listed && batch->ran_strangers;
        unit->ran_blind |= program->listing != NULL;
        if (program->listing)
            event_notice(&unit->turn->session->sink, VERDICT_INCOMPLETE,
                         "%s cannot be sharded: " UNSTABLE_ADVICE, program->name);
        else
            event_warning(&unit->turn->session->sink, "%s is run whole: " UNSTABLE_ADVICE,
                          program->name);
    }
    VEC_EACH (index, &left) {
        struct case_record *record = &unit->records.items[*index];
        if (unit->is_unstable && !record->trouble) {
            record->state = CASE_UNWANTED;
            unit->selected--;
        } else {
            unit_give_up_case(unit, *index, NOT_IN_PROGRAM);
        }
    }
}

static void give_up_on_cancel(struct batch *batch, const struct conclusion *conclusion)
{
    struct unit *unit = batch->unit;
    struct outcome outcome = {.status = STATUS_NOT_RUN,
                              .message = turn_stop_reason(unit->turn, batch->task->arena)};
    if (conclusion->open.name && batch->task->stop == STOP_CANCELLED) {
        outcome.name = conclusion->open.name;
        outcome.order = conclusion->open.order;
        outcome.round = conclusion->open.round;
        batch_tell(batch, &outcome);
    }
    if (batch->group.kind == GROUP_BLIND) {
        outcome.message =
            str_format(batch->task->arena, "its remaining cases did not run: %s", outcome.message);
        unit_report_outside(unit, &outcome, NULL);
    }
}

void batch_end(struct task *task, const struct ending *ending)
{
    struct batch *batch = task->state;
    struct unit *unit = batch->unit;
    lines_finish(&batch->lines);
    task->type->tick(task, clock_now());
    const struct conclusion conclusion =
        unit->program->framework->conclude(task->observer, task->report);
    VEC_EACH (outside, &conclusion.outside) {
        outside->output = excerpt_text(&task->capture.excerpt, task->arena);
        blame_program(batch, *outside, "", "");
    }
    if (conclusion.completed) {
        judge_completed(batch, &conclusion, ending);
        compare_with_request(batch, &conclusion);
    } else if (task->stop == STOP_CANCELLED) {
        give_up_on_cancel(batch, &conclusion);
    } else {
        judge_death(batch, &conclusion, ending);
    }
    scan_conclude(&batch->scan, task->observer->shows_cases, task->capture.log_path);
    pace_finish(&unit->pace, &batch->stopwatch, batch->settled, clock_now());
    batch->aftermath.seconds = clock_now() - task->started;
    recovery_review(unit, &batch->aftermath);

    bool is_users = unit->as_written && batch->serial == 1 && conclusion.completed &&
                    unit->program->request.report;
    if (is_users && task->report && fs_exists(task->report))
        unit->own_report = str_copy(unit->turn->arena, task->report);
    else if (task->report)
        fs_remove(task->report);
}
