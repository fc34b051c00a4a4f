#include "run/batch.h"

#include "base/number.h"
#include "os/clock.h"
#include "run/queue.h"
#include "run/reconcile.h"

/* The case of this name that the process has not told of in this round; else its last twin, if the
 * batch knows all its cases; else CATALOG_NONE. */
static size_t locate(struct batch *batch, const struct outcome *outcome)
{
    struct unit *unit = batch->unit;
    size_t last = CATALOG_NONE;
    size_t fallback = CATALOG_NONE;
    for (size_t at = catalog_find(&unit->catalog, outcome->name); at != CATALOG_NONE;
         at = catalog_next_twin(&unit->catalog, at)) {
        const struct case_record *record = &unit->records.items[at];
        bool is_new = record->seen_by != batch->serial || record->seen_in != outcome->round;
        /* Passes are told first, so of twins that are tried again the settled one takes the pass.
         */
        bool fits =
            record->state != CASE_DONE || record->has_failed == status_is_failure(outcome->status);
        if (is_new && fits)
            return at;
        fallback = is_new && fallback == CATALOG_NONE ? at : fallback;
        last = at;
    }
    if (fallback != CATALOG_NONE)
        return fallback;
    return batch->group.kind == GROUP_BLIND && outcome->round == 0 ? CATALOG_NONE : last;
}

static void adopt(struct batch *batch, size_t index)
{
    struct case_record *record = &batch->unit->records.items[index];
    if (record->state == CASE_WAITING)
        queue_remove(batch->unit, index);
    record->state = record->state == CASE_DONE ? CASE_DONE : CASE_CLAIMED;
    record->owner = batch->serial;
}

/* Whether the outcome of a case that this batch was not asked to run is to be reported. */
static bool accept_stranger(struct batch *batch, const struct outcome *outcome, size_t *index)
{
    struct unit *unit = batch->unit;
    bool failed = status_is_failure(outcome->status);
    bool is_blind = batch->group.kind == GROUP_BLIND;
    if (*index == CATALOG_NONE) {
        if (!is_blind && outcome->order == 0)
            return false;
        batch->ran_strangers = true;
        *index = unit_add_case(unit, outcome);
    } else if (!is_blind) {
        enum case_state state = unit->records.items[*index].state;
        bool is_inseparable = catalog_find(&unit->catalog, outcome->name) != *index ||
                              catalog_next_twin(&unit->catalog, *index) != CATALOG_NONE ||
                              strpbrk(outcome->name, ":*?");
        batch->ran_strangers |= outcome->order > 0 && !is_inseparable;
        if (!failed || state == CASE_CLAIMED || (is_inseparable && state != CASE_UNWANTED))
            return false;
    }
    adopt(batch, *index);
    return true;
}

static void announce(struct batch *batch, size_t index, const struct outcome *outcome,
                     const struct venue *venue)
{
    struct unit *unit = batch->unit;
    struct turn *turn = unit->turn;
    unit_report_case(unit, index, outcome, venue);
    bool is_sure = !batch->has_announced_failure && turn->options->retries == 0 &&
                   !turn_excuses(turn, unit->program->name, outcome->name,
                                 unit->catalog.cases.items[index].type_param, outcome->status,
                                 outcome->message);
    turn->session->failing_fast |= is_sure && turn->options->fail_fast;
    batch->has_announced_failure = true;
}

void batch_tell(void *context, const struct outcome *outcome)
{
    struct batch *batch = context;
    struct unit *unit = batch->unit;
    struct task *task = batch->task;
    size_t index = locate(batch, outcome);
    bool is_own = index != CATALOG_NONE && unit->records.items[index].owner == batch->serial;
    bool counts = is_own || accept_stranger(batch, outcome, &index);
    if (index == CATALOG_NONE)
        return;
    struct case_record *record = &unit->records.items[index];
    if (!outcome->provisional) {
        record->seen_by = batch->serial;
        record->seen_in = (uint32_t)outcome->round;
    }
    if (!counts)
        return;

    struct venue venue = task_venue(task, clock_now() - outcome->seconds);
    if (outcome->provisional) {
        record->failed_at = (float)(venue.started - task->started);
        if (record->state == CASE_CLAIMED)
            announce(batch, index, outcome, &venue);
        return;
    }
    batch->settled++;
    if (record->failed_in == batch->serial || (record->state == CASE_DONE && record->has_failed))
        return;
    if (status_is_failure(outcome->status)) {
        record->failed_in = batch->serial;
        venue.started = record->failed_at > 0 ? task->started + record->failed_at : venue.started;
        scan_note_failure(&batch->scan, outcome->name);
        VEC_PUSH(task->arena, &batch->aftermath.failures,
                 (struct failure){index, outcome_copy(task->arena, outcome), venue});
    } else if (record->state == CASE_DONE) {
        return;
    } else if (record->trouble && outcome->status != STATUS_PASSED &&
               (!record->trouble->culprit || outcome->status == STATUS_NOT_RUN)) {
        unit_report_trouble(unit, index); /* only a victim's failure is undone by a skip */
    } else {
        batch->aftermath.cleared += record->trouble != NULL;
        unit_report_case(unit, index, outcome, outcome->order ? &venue : NULL);
    }
}

static void read_line(void *context, const char *line, size_t length)
{
    struct batch *batch = context;
    struct task *task = batch->task;
    size_t own = batch->unit->program->framework->read_line(task->observer, line, length);
    if (task_output_is_scanned(task))
        scan_line(&batch->scan, task->observer->printing_case, line, own);
}

static void on_output(struct task *task, const char *bytes, size_t length)
{
    struct batch *batch = task->state;
    capture_add(&task->capture, bytes, length);
    lines_feed(&batch->lines, bytes, length);
}

/* A discovered test's TIMEOUT is a limit for its one case; another test's is for the process. */
static double next_deadline(struct batch *batch)
{
    const struct task *task = batch->task;
    const struct program *program = batch->unit->program;
    double option = batch->unit->turn->options->case_timeout;
    double per_case = program->discovered.count ? program->timeout : 0;
    bool by_option = option > 0 && (per_case == 0 || option < per_case);
    per_case = by_option ? option : per_case;

    double deadline = task_case_deadline(task, per_case);
    if (!task->observer->is_live && !task->has_connected)
        deadline += per_case * (double)batch->group.cases.count; /* the cases cannot be seen */
    double whole = clock_deadline(task->started, program->discovered.count ? 0 : program->timeout);
    batch->limit = whole < deadline ? program->timeout : per_case;
    batch->limit_is_option = by_option && whole >= deadline;
    return MIN(deadline, whole);
}

static double tick(struct task *task, double now)
{
    struct batch *batch = task->state;
    struct unit *unit = batch->unit;
    const struct observer *observer = task->observer;
    task_follow(task, now);
    pace_watch(&unit->pace, &batch->stopwatch, task->crowd, observer->started, observer->ended,
               now);
    return task->stop ? NEVER : next_deadline(batch);
}

/* The selection as patterns, with the names of listed cases that patterns cannot leave out. */
static const char *blind_filter(struct arena *arena, struct unit *unit)
{
    bool exact;
    const char *text = select_as_filter(arena, &unit->turn->selector, unit->program->filter,
                                        unit->program->name, &exact);
    struct filter *filter = filter_compile(arena, text);
    str_list negative = str_list_copy(arena, &filter->negative);
    for (size_t i = 0; i < unit->records.count && !exact; i++) {
        const struct test_case *test_case = &unit->catalog.cases.items[i];
        if (filter_accepts(filter, test_case->name, NULL) &&
            step_is_deliberate(
                select_case(&unit->turn->selector, unit->program, test_case, unit->is_needed).step))
            VEC_PUSH(arena, &negative, test_case->name);
    }
    return filter_format(arena, &filter->positive, &negative);
}

static struct batch_request make_request(struct batch *batch)
{
    struct unit *unit = batch->unit;
    struct arena *arena = batch->task->arena;
    struct batch_request request = {
        .catalog = &unit->catalog,
        .keep_other_report = unit->program->request.writes_other_report &&
                             (unit->pace.seen.processes == 0 || batch->group.kind == GROUP_BLIND),
    };
    if (batch->group.kind == GROUP_BLIND) {
        request.filter = unit->as_written ? NULL : blind_filter(arena, unit);
        unit->ran_blind = true;
        return request;
    }
    bool *wanted = ARENA_ARRAY(arena, bool, unit->records.count);
    VEC_EACH (index, &batch->group.cases) {
        wanted[*index] = true;
        unit->records.items[*index].owner = batch->serial;
        unit->records.items[*index].failed_at = 0;
    }
    request.wanted = wanted;
    request.is_bulk = pace_is_bulk(&unit->pace, batch->group.cases.count);
    return request;
}

/* A process runs its cases in listing order. */
static double first_estimate(const struct batch *batch)
{
    size_t first = CATALOG_NONE;
    VEC_EACH (index, &batch->group.cases)
        first = MIN(first, *index);
    return first == CATALOG_NONE ? -1 : batch->unit->records.items[first].estimate;
}

void batch_start(struct task *task, struct group group)
{
    static const struct task_type type = {on_output, tick, batch_end};
    struct unit *unit = task->unit;
    struct arena *arena = task->arena;
    struct batch *batch = ARENA_NEW(arena, struct batch);
    *batch = (struct batch){
        .task = task,
        .unit = unit,
        .group = group,
        .serial = (uint32_t)unit->pace.seen.processes + 1,
        .listed = unit->records.count,
        .lines = lines_new(arena, read_line, batch),
        .scan = {.arena = arena, .turn = unit->turn},
        .aftermath.group = &batch->group,
    };
    task->type = &type;
    task->state = batch;
    task->observer = unit->program->framework->observe(arena);
    task->observer->tell = batch_tell;
    task->observer->context = batch;
    task->launch.inherit_stdin = unit->as_written;
    capture_open(&task->capture, arena, unit->turn, unit->program->name, unit->as_written);

    struct batch_request request = make_request(batch);
    batch->stopwatch = pace_launch(&unit->pace, task->started);
    batch->stopwatch.cases = group.cases.count;
    batch->stopwatch.first_expected = first_estimate(batch);
    struct error err;
    if (task_start(task, &request, &err))
        return;
    unit_report_outside(unit, &(struct outcome){.status = STATUS_FAILED, .message = err.message},
                        NULL);
    VEC_EACH (index, &group.cases)
        unit_give_up_case(unit, *index, "its program could not be started");
}
