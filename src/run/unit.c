#include "run/unit.h"

#include "os/fs.h"
#include "run/queue.h"
#include "run/reconcile.h"

void unit_init(struct unit *unit, struct turn *turn, const struct program *program)
{
    struct arena *arena = arena_create();
    *unit = (struct unit){
        .arena = arena,
        .turn = turn,
        .program = program,
        .catalog.arena = arena,
        .pace = {.past = history_start_cost(turn->options->history, program->name),
                 .past_mean = -1},
    };
}

static void add_records(struct unit *unit)
{
    while (unit->records.count < unit->catalog.cases.count)
        VEC_PUSH(unit->arena, &unit->records, (struct case_record){.estimate = -1});
}

static void emit(struct unit *unit, struct result result, const struct venue *venue)
{
    struct turn *turn = unit->turn;
    if (venue) {
        result.device = venue->device;
        result.worker = venue->worker;
        result.started = (float)(venue->started - turn->session->started);
    }
    enum verdict verdict = turn_report(turn, unit->program, result);
    if (result.provisional)
        return;
    /* Even an excused failure of a fixture's set-up leaves its users without it. */
    unit->failed |= verdict != VERDICT_PASSED || status_is_failure(result.status);
    turn->fixture_results += unit->is_needed;
}

static struct attempt last_attempt(const struct trouble *trouble)
{
    const struct outcome *last = &trouble->last;
    return (struct attempt){last->status, last->seconds, last->message, last->output};
}

static void describe_recovery(struct unit *unit, const struct trouble *trouble,
                              struct result *result, struct detail *detail)
{
    struct arena *arena = unit->arena;
    const struct outcome *last = &trouble->last;
    VEC_EACH (attempt, &trouble->earlier)
        VEC_PUSH(arena, &detail->attempts, *attempt);
    VEC_PUSH(arena, &detail->attempts, last_attempt(trouble));
    if (result->status != STATUS_PASSED)
        return;
    result->status = STATUS_FLAKY;
    detail->culprit = trouble->culprit;
    detail->file = last->file;
    detail->line = last->line;
    detail->log = trouble->venue.log;
    if (trouble->culprit)
        detail->message = str_format(
            arena, "failed after %s had failed in the same process, and passed in a fresh one",
            trouble->culprit);
    else
        detail->message =
            str_format(arena, "passed on attempt %zu, after: %s", detail->attempts.count + 1,
                       str_or(last->message, "a failure"));
}

void unit_report_case(struct unit *unit, size_t index, const struct outcome *outcome,
                      const struct venue *venue)
{
    struct case_record *record = &unit->records.items[index];
    const struct test_case *test_case = &unit->catalog.cases.items[index];
    struct detail detail;
    struct result result = outcome_to_result(outcome, venue ? venue->log : NULL, &detail);
    result.place.index = (uint32_t)index;
    result.name = test_case->name;
    result.type_param = str_or(test_case->type_param, outcome->type_param);
    if (record->trouble && outcome == &record->trouble->last)
        detail.attempts = record->trouble->earlier;
    else if (record->trouble && !outcome->provisional)
        describe_recovery(unit, record->trouble, &result, &detail);
    emit(unit, result, venue);
    if (outcome->provisional)
        return;
    if (record->state == CASE_WAITING)
        queue_remove(unit, index);
    unit->finished += record->state != CASE_DONE;
    record->state = CASE_DONE;
    record->has_failed = status_is_failure(outcome->status);
}

bool unit_remember_failure(struct unit *unit, size_t index, const struct outcome *outcome,
                           const struct venue *venue)
{
    struct arena *arena = unit->arena;
    struct case_record *record = &unit->records.items[index];
    struct trouble *trouble = record->trouble;
    bool differs = trouble && !str_equal(trouble->last.message, outcome->message);
    if (trouble)
        VEC_PUSH(arena, &trouble->earlier, last_attempt(trouble));
    else
        trouble = record->trouble = ARENA_NEW(arena, struct trouble);
    trouble->last = outcome_copy(arena, outcome);
    trouble->venue = *venue;
    trouble->venue.log = str_copy(arena, venue->log);
    trouble->venue.device = str_copy(arena, venue->device);
    trouble->culprit = NULL;
    unit->finished -= record->state == CASE_DONE; /* it passed in an earlier round */
    record->state = CASE_CLAIMED;
    return differs;
}

void unit_report_trouble(struct unit *unit, size_t index)
{
    const struct trouble *trouble = unit->records.items[index].trouble;
    unit_report_case(unit, index, &trouble->last, &trouble->venue);
}

void unit_give_up_case(struct unit *unit, size_t index, const char *reason)
{
    struct trouble *trouble = unit->records.items[index].trouble;
    if (trouble && trouble->culprit)
        trouble->last.message = str_format(
            unit->arena, "%s\nIt may be a victim of %s, which had failed in the same process.",
            str_or(trouble->last.message, ""), trouble->culprit);
    if (trouble)
        unit_report_trouble(unit, index);
    else
        unit_report_case(unit, index,
                         &(struct outcome){.status = STATUS_NOT_RUN, .message = reason}, NULL);
}

void unit_report_outside(struct unit *unit, const struct outcome *outcome,
                         const struct venue *venue)
{
    if (str_list_has(&unit->outside_messages, outcome->message))
        return;
    VEC_PUSH(unit->arena, &unit->outside_messages, str_copy(unit->arena, outcome->message));
    struct detail detail;
    struct result result = outcome_to_result(outcome, venue ? venue->log : NULL, &detail);
    result.place.index = PLACE_OUTSIDE + (uint32_t)unit->outside++;
    result.name = NULL;
    emit(unit, result, venue);
}

static void report_disabled(struct unit *unit, size_t index)
{
    bool by_ctest = unit->program->test && unit->program->test->disabled;
    unit_report_case(
        unit, index,
        &(struct outcome){.status = STATUS_SKIPPED,
                          .message = by_ctest ? CTEST_DISABLED_REASON : DISABLED_REASON},
        NULL);
}

void unit_select(struct unit *unit)
{
    struct turn *turn = unit->turn;
    struct arena scratch = {0};
    const struct listing *listing = unit->program->listing;
    const struct decision *decisions =
        listing && listing->catalog.cases.items == unit->catalog.cases.items
            ? listing->decisions
            : select_cases(&scratch, &turn->selector, unit->program, &unit->catalog,
                           unit->is_needed);
    add_records(unit);
    turn_count_dropped(turn, decisions, unit->records.count);
    const struct inspector *inspector = turn->options->inspector;
    if (inspector)
        inspector->inspect(inspector->context, turn->position, unit->program, &unit->catalog,
                           decisions);

    index_list chosen = {0};
    for (size_t i = 0; i < unit->records.count && !inspector; i++) {
        unit->selected += decisions[i].step == STEP_NONE || decisions[i].step == STEP_DISABLED;
        if (decisions[i].step == STEP_NONE)
            VEC_PUSH(&scratch, &chosen, i);
        else if (decisions[i].step == STEP_DISABLED)
            report_disabled(unit, i);
    }
    queue_fill(unit, &chosen);
    unit->state = UNIT_READY;
    arena_free(&scratch);
}

size_t unit_add_case(struct unit *unit, const struct outcome *outcome)
{
    size_t index =
        catalog_add(&unit->catalog, (struct test_case){outcome->name, outcome->type_param, false});
    add_records(unit);
    unit->selected++;
    return index;
}

/* Returns how many of the cases that have results the listing lacks. */
static size_t queue_unfinished(struct unit *unit, struct catalog *listing, struct arena *scratch)
{
    const struct decision *decisions =
        select_cases(scratch, &unit->turn->selector, unit->program, listing, false);
    size_t finished = unit->catalog.cases.count;
    size_t unmatched = finished;
    bool *is_finished = ARENA_ARRAY(scratch, bool, listing->cases.count);
    VEC_EACH (test_case, &unit->catalog.cases) {
        size_t at = catalog_find(listing, test_case->name);
        while (at != CATALOG_NONE && is_finished[at])
            at = catalog_next_twin(listing, at);
        if (at != CATALOG_NONE) {
            is_finished[at] = true;
            unmatched--;
        }
    }
    index_list chosen = {0};
    for (size_t i = 0; i < listing->cases.count && unmatched == 0; i++) {
        if (is_finished[i])
            continue;
        size_t index = catalog_add(&unit->catalog, listing->cases.items[i]);
        add_records(unit);
        if (decisions[i].step == STEP_DISABLED)
            report_disabled(unit, index);
        else if (decisions[i].step == STEP_NONE && unit->lost_suite &&
                 str_starts(listing->cases.items[i].name, unit->lost_suite))
            unit_give_up_case(unit, index, LOST_SUITE_REASON);
        else if (decisions[i].step == STEP_NONE)
            VEC_PUSH(scratch, &chosen, index);
    }
    queue_fill(unit, &chosen);
    return unmatched;
}

void unit_resume(struct unit *unit, struct catalog *listing)
{
    struct arena scratch = {0};
    if (queue_unfinished(unit, listing, &scratch) > 0)
        unit_report_outside(
            unit,
            &(struct outcome){.status = STATUS_NOT_RUN,
                              .message = "the remaining cases cannot be resumed: " UNSTABLE_ADVICE},
            NULL);
    else if (unit->waiting > 0)
        event_notice(&unit->turn->session->sink, VERDICT_PASSED, "resuming %s with %zu case%s left",
                     unit->program->name, unit->waiting, str_plural(unit->waiting));
    unit->state = UNIT_READY;
    arena_free(&scratch);
}

void unit_settle(struct unit *unit, enum status status, const char *message)
{
    const struct program *program = unit->program;
    const struct outcome outcome = {.status = status, .message = message};
    unit->state = UNIT_READY;
    if (unit->turn->options->inspector || unit->ran_blind ||
        (program->framework && program->discovered.count == 0)) {
        unit_report_outside(unit, &outcome, NULL);
        return;
    }
    /* A program that is missing may have held any case, so --filter does not get it off. */
    bool was_needed = unit->is_needed;
    unit->is_needed |= !program->launch.path;
    unit->catalog = (struct catalog){.arena = unit->arena};
    program_add_known_cases(program, &unit->catalog);
    unit_select(unit);
    unit->is_needed = was_needed;
    for (size_t i = 0; i < unit->records.count; i++)
        if (unit->records.items[i].state == CASE_WAITING)
            unit_report_case(unit, i, &outcome, NULL);
}

void unit_finish(struct unit *unit, const char *reason)
{
    if (unit->state < UNIT_READY)
        unit_settle(unit, STATUS_NOT_RUN, reason);
    for (size_t i = 0; i < unit->records.count; i++)
        if (unit->records.items[i].state == CASE_WAITING ||
            unit->records.items[i].state == CASE_CLAIMED)
            unit_give_up_case(unit, i, reason);
    if (unit->unplaced_death.message)
        unit_report_outside(unit, &unit->unplaced_death, NULL);
    if (unit->pace.starts > 0) {
        struct start_cost cost = pace_start_cost(&unit->pace);
        cost.program = unit->program->name;
        event_emit(&unit->turn->session->sink,
                   &(struct event){EVENT_START_COST, .start_cost = cost});
    }
    arena_destroy(unit->arena);
    unit->arena = NULL;
    unit->state = UNIT_DONE;
}
