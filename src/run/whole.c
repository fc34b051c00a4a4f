#include "run/whole.h"

#include "base/number.h"
#include "os/clock.h"
#include "os/fs.h"
#include "run/reconcile.h"
#include "run/scan.h"

enum {
    /* A regex property has to see the whole output at once. */
    JUDGED_OUTPUT_LIMIT = 256 * 1024 * 1024
};

struct whole {
    struct task *task;
    struct group group;
    struct hearing hearing;
    struct buffer output;
    bool overflowed;
    struct lines lines;
    struct scan scan;
    double limit;
};

static void scan_output(void *context, const char *text, size_t length)
{
    struct whole *whole = context;
    scan_line(&whole->scan, NULL, text, length);
}

static void on_output(struct task *task, const char *bytes, size_t length)
{
    struct whole *whole = task->state;
    capture_add(&task->capture, bytes, length);
    hearing_read(&whole->hearing, bytes, length);
    if (task_output_is_scanned(task))
        lines_feed(&whole->lines, bytes, length);
    if (!ctest_test_reads_output(task->unit->program->test))
        return;
    whole->overflowed |= whole->output.length + length > JUDGED_OUTPUT_LIMIT;
    if (!whole->overflowed)
        buffer_add_bytes(&whole->output, bytes, length);
}

static double tick(struct task *task, double now)
{
    struct whole *whole = task->state;
    const struct program *program = task->unit->program;
    double case_timeout = task->unit->turn->options->case_timeout;
    task_follow(task, now);
    double by_case = task_case_deadline(task, case_timeout);
    double by_test = clock_deadline(task->started, program->timeout);
    whole->limit = by_case < by_test ? case_timeout : program->timeout;
    return MIN(by_case, by_test);
}

static struct ctest_verdict judge(struct whole *whole, const struct ending *ending)
{
    struct task *task = whole->task;
    struct arena *arena = task->arena;
    if (task->stop == STOP_TIME_MAX)
        return (struct ctest_verdict){STATUS_TIMEOUT, turn_stop_reason(task->unit->turn, arena),
                                      false};
    if (task->stop)
        return (struct ctest_verdict){STATUS_TIMEOUT,
                                      str_format(arena, "ran past its time limit of %s",
                                                 number_format_duration(arena, whole->limit)),
                                      false};
    if (whole->overflowed)
        return (struct ctest_verdict){
            STATUS_FAILED,
            "printed more than the 256 MiB that its regex properties can be matched against",
            false};
    return ctest_test_judge(arena, task->unit->program->test, ending, &whole->output);
}

static bool should_retry(struct unit *unit, const outcome_list *outcomes)
{
    const struct program *program = unit->program;
    bool has_failure = false;
    VEC_EACH (outcome, outcomes)
        has_failure |=
            status_is_failure(outcome->status) &&
            !turn_excuses(unit->turn, program->name, str_or(outcome->name, program->name),
                          outcome->type_param, outcome->status, outcome->message);
    return has_failure && unit->tries < unit->turn->options->retries;
}

/* Gives the outcome the case that it is about, or the program's stand-in for a case. */
static size_t place(struct unit *unit, const struct outcome *outcome)
{
    struct outcome named = *outcome;
    named.name = str_or(outcome->name, unit->program->name);
    size_t index = catalog_find(&unit->catalog, named.name);
    while (index != CATALOG_NONE && unit->records.items[index].seen_by == unit->tries + 1)
        index = catalog_next_twin(&unit->catalog, index);
    index = index == CATALOG_NONE ? unit_add_case(unit, &named) : index;
    unit->records.items[index].seen_by = (uint32_t)unit->tries + 1;
    return index;
}

static void report(struct task *task, const outcome_list *outcomes)
{
    struct unit *unit = task->unit;
    struct venue venue = task_venue(task, task->started);
    bool any_failed = false;
    VEC_EACH (outcome, outcomes) {
        size_t index = place(unit, outcome);
        const struct case_record *record = &unit->records.items[index];
        if (record->trouble && outcome->status == STATUS_SKIPPED) {
            unit_report_trouble(unit, index);
        } else if (status_is_failure(outcome->status)) {
            unit_remember_failure(unit, index, outcome, &venue);
            unit_report_trouble(unit, index);
            any_failed = true;
        } else if (record->state != CASE_DONE) {
            unit_report_case(unit, index, outcome, &venue);
        }
        venue.started += outcome->seconds;
    }
    bool is_one_result = outcomes->count == 1 && !outcomes->items[0].name;
    for (size_t i = 0; i < unit->records.count; i++) {
        struct case_record *record = &unit->records.items[i];
        bool is_stand_in = str_equal(unit->catalog.cases.items[i].name, unit->program->name);
        if (record->state != CASE_CLAIMED)
            continue;
        if (is_stand_in && record->trouble && !any_failed)
            unit_report_case(unit, i, &(struct outcome){.status = STATUS_PASSED}, &venue);
        else if (is_stand_in || (is_one_result && !record->trouble))
            record->state = CASE_UNWANTED;
        else
            unit_give_up_case(unit, i, NOT_IN_PROGRAM);
    }
}

static void end(struct task *task, const struct ending *ending)
{
    struct whole *whole = task->state;
    struct unit *unit = task->unit;
    if (task->stop == STOP_CANCELLED)
        return;
    lines_finish(&whole->lines);
    const struct testimony testimony = {
        .verdict = judge(whole, ending),
        .seconds = clock_now() - task->started,
        .output = excerpt_text(&task->capture.excerpt, task->arena),
        .report = task->report,
    };
    outcome_list outcomes = hearing_decide(&whole->hearing, &testimony);
    if (task->report)
        fs_remove(task->report);
    if (!status_is_failure(testimony.verdict.status))
        scan_conclude(&whole->scan, false, task->capture.log_path);
    if (!should_retry(unit, &outcomes)) {
        report(task, &outcomes);
        return;
    }
    struct venue venue = task_venue(task, task->started);
    VEC_EACH (outcome, &outcomes)
        if (status_is_failure(outcome->status))
            unit_remember_failure(unit, place(unit, outcome), outcome, &venue);
    unit->tries++;
    VEC_PUSH(unit->arena, &unit->groups, whole->group);
}

void whole_start(struct task *task, struct group group)
{
    static const struct task_type type = {on_output, tick, end};
    struct unit *unit = task->unit;
    struct arena *arena = task->arena;
    struct whole *whole = ARENA_NEW(arena, struct whole);
    *whole = (struct whole){.task = task,
                            .group = group,
                            .output = buffer_new(arena),
                            .lines = lines_new(arena, scan_output, whole),
                            .scan = {.arena = arena, .turn = unit->turn}};
    hearing_open(&whole->hearing, arena, unit->program);
    task->type = &type;
    task->state = whole;
    task->observer = whole->hearing.observer;

    bool *wanted = ARENA_ARRAY(arena, bool, unit->records.count);
    VEC_EACH (index, &group.cases)
        wanted[*index] = true;
    struct batch_request request = {.catalog = &unit->catalog,
                                    .wanted = group.kind == GROUP_BLIND ? NULL : wanted,
                                    .keep_other_report =
                                        unit->program->request.writes_other_report};
    struct error err;
    if (!task_start(task, task->observer ? &request : NULL, &err))
        report(task, &(outcome_list){
                         &(struct outcome){.status = STATUS_FAILED, .message = err.message}, 1, 1});
}
