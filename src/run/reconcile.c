#include "run/reconcile.h"

struct outcome outcome_copy(struct arena *arena, const struct outcome *outcome)
{
    struct outcome copy = *outcome;
    copy.name = str_copy(arena, outcome->name);
    copy.type_param = str_copy(arena, outcome->type_param);
    copy.message = str_copy(arena, outcome->message);
    copy.file = str_copy(arena, outcome->file);
    copy.output = str_copy(arena, outcome->output);
    return copy;
}

struct result outcome_to_result(const struct outcome *outcome, const char *log,
                                struct detail *detail)
{
    bool failed = status_is_failure(outcome->status);
    *detail =
        (struct detail){.message = outcome->message,
                        .file = outcome->file,
                        .line = outcome->line,
                        .output = failed && !str_is_empty(outcome->output) ? outcome->output : NULL,
                        .log = failed ? log : NULL};
    return (struct result){.name = outcome->name,
                           .type_param = outcome->type_param,
                           .status = (uint8_t)outcome->status,
                           .seconds = outcome->seconds,
                           .cold = outcome->order == 1,
                           .provisional = outcome->provisional,
                           .detail = detail};
}

/* Of a case that is repeated, one outcome is kept: its first failure, if it has one. */
static void collect(void *context, const struct outcome *outcome)
{
    struct hearing *hearing = context;
    if (outcome->provisional)
        return;
    struct outcome *earlier = map_get(&hearing->by_name, outcome->name);
    if (earlier && earlier->round != outcome->round) {
        if (status_is_failure(outcome->status) && !status_is_failure(earlier->status))
            *earlier = outcome_copy(hearing->arena, outcome);
        return;
    }
    struct outcome *copy = ARENA_NEW(hearing->arena, struct outcome);
    *copy = outcome_copy(hearing->arena, outcome);
    map_put(hearing->arena, &hearing->by_name, copy->name, copy);
    VEC_PUSH(hearing->arena, &hearing->outcomes, copy);
}

static void read_line(void *context, const char *line, size_t length)
{
    struct hearing *hearing = context;
    hearing->program->framework->read_line(hearing->observer, line, length);
}

void hearing_open(struct hearing *hearing, struct arena *arena, const struct program *program)
{
    *hearing = (struct hearing){
        .arena = arena, .program = program, .lines = lines_new(arena, read_line, hearing)};
    if (!program->framework)
        return;
    hearing->observer = program->framework->observe(arena);
    hearing->observer->tell = collect;
    hearing->observer->context = hearing;
}

void hearing_read(struct hearing *hearing, const char *bytes, size_t length)
{
    if (hearing->observer)
        lines_feed(&hearing->lines, bytes, length);
}

static const struct outcome *first_failure(const struct hearing *hearing,
                                           const struct conclusion *conclusion)
{
    VEC_EACH (outcome, &hearing->outcomes)
        if (status_is_failure((*outcome)->status))
            return *outcome;
    return conclusion->outside.count ? conclusion->outside.items : NULL;
}

static struct outcome whole_test(const struct hearing *hearing, const struct testimony *testimony)
{
    const struct program *program = hearing->program;
    enum status status = testimony->verdict.status;
    return (struct outcome){
        .name = program->discovered.count ? program->discovered.items[0].case_name : NULL,
        .status = status,
        .seconds = testimony->seconds,
        .message = str_or(testimony->verdict.message,
                          status == STATUS_PASSED ? NULL : "exited with a failure status"),
        .output = testimony->output,
    };
}

static void blame(struct arena *arena, struct outcome *whole, const struct outcome *cause)
{
    bool is_other = cause->name && !str_equal(cause->name, whole->name);
    whole->message =
        is_other ? str_format(arena, "%s: %s", cause->name, cause->message) : cause->message;
    whole->file = cause->file;
    whole->line = cause->line;
}

static struct outcome ended_early(const struct hearing *hearing, const struct testimony *testimony,
                                  const struct conclusion *conclusion)
{
    struct arena *arena = hearing->arena;
    struct outcome whole = whole_test(hearing, testimony);
    const char *how = whole.status == STATUS_PASSED || whole.status == STATUS_SKIPPED
                          ? "exited early"
                          : whole.message;
    const struct outcome *failure = first_failure(hearing, conclusion);
    if (conclusion->open.name)
        whole.message = str_format(arena, "%s in the middle of %s", how, conclusion->open.name);
    else if (conclusion->began)
        whole.message = str_format(arena, "%s before its last case was over", how);
    else if (whole.status == STATUS_PASSED)
        whole.message = "exited with status 0 without running its cases";
    if (failure && failure->name)
        whole.message = str_format(arena, "%s\nBefore that, %s failed: %s", whole.message,
                                   failure->name, failure->message);
    if (whole.status != STATUS_TIMEOUT && (conclusion->began || whole.status != STATUS_FAILED))
        whole.status = STATUS_CRASHED;
    return whole;
}

/* One result from the console alone. False if the program ran no case. */
static bool sum_up(const struct hearing *hearing, const struct conclusion *conclusion,
                   struct outcome *whole)
{
    const struct outcome *failure = first_failure(hearing, conclusion);
    const char *skip_reason = conclusion->skip_reason;
    bool any_passed = conclusion->has_unseen_cases && !skip_reason;
    VEC_EACH (outcome, &hearing->outcomes) {
        any_passed |= (*outcome)->status == STATUS_PASSED;
        skip_reason = str_or(skip_reason, (*outcome)->message);
        whole->type_param = whole->name ? (*outcome)->type_param : NULL;
    }
    if (failure) {
        whole->status = status_is_failure(whole->status) ? whole->status : STATUS_FAILED;
        blame(hearing->arena, whole, failure);
    } else if (!status_is_failure(whole->status) && !any_passed) {
        whole->status = STATUS_SKIPPED;
        whole->message = skip_reason;
        return skip_reason != NULL;
    }
    return true;
}

static bool is_unproven(const struct testimony *testimony, const struct conclusion *conclusion)
{
    return testimony->output_is_cut && !conclusion->completed && !testimony->report_was_due;
}

static struct outcome unproven(struct outcome whole)
{
    whole.status = STATUS_NOT_RUN;
    whole.message =
        "ctest passed it, but kept too little of its output to show that it reached its "
        "end, and it has no report of its own; raise ctest's limit on a test's output";
    return whole;
}

/* A property may turn what the program calls a failure or an early end into ctest's pass or skip.
 */
static bool ctest_overrules(const struct hearing *hearing, const struct testimony *testimony,
                            const struct conclusion *conclusion)
{
    const struct ctest_test *test = hearing->program->test;
    const struct ctest_verdict *verdict = &testimony->verdict;
    if (test->will_fail || test->disabled)
        return true;
    if (verdict->status == STATUS_SKIPPED)
        return !verdict->skipped_by_regex || !conclusion->began;
    if (is_unproven(testimony, conclusion))
        return verdict->status != STATUS_PASSED;
    return verdict->status == STATUS_PASSED && test->pass_patterns.count > 0 &&
           (conclusion->completed ? conclusion->failed : !conclusion->began);
}

static void itemise(const struct hearing *hearing, const struct conclusion *conclusion,
                    struct outcome whole, outcome_list *results)
{
    struct arena *arena = hearing->arena;
    VEC_EACH (outcome, &hearing->outcomes)
        VEC_PUSH(arena, results, **outcome);
    VEC_EACH (outside, &conclusion->outside) {
        outside->output = whole.output;
        VEC_PUSH(arena, results, *outside);
    }
    bool is_explained = whole.status == STATUS_FAILED && first_failure(hearing, conclusion);
    if (status_is_failure(whole.status) && !is_explained) {
        whole.name = NULL;
        whole.seconds = 0;
        whole.message = str_format(arena, "%s, after its cases had ended", whole.message);
        VEC_PUSH(arena, results, whole);
    }
}

outcome_list hearing_decide(struct hearing *hearing, const struct testimony *testimony)
{
    struct arena *arena = hearing->arena;
    struct outcome whole = whole_test(hearing, testimony);
    outcome_list results = {0};
    struct conclusion conclusion = {0};
    if (hearing->observer) {
        lines_finish(&hearing->lines);
        conclusion = hearing->program->framework->conclude(hearing->observer, testimony->report);
        conclusion.completed &= conclusion.itemised || !testimony->report_was_due;
    }
    bool stands = !hearing->observer || ctest_overrules(hearing, testimony, &conclusion);
    if (!stands && !conclusion.completed)
        VEC_PUSH(arena, &results,
                 is_unproven(testimony, &conclusion)
                     ? unproven(whole)
                     : ended_early(hearing, testimony, &conclusion));
    else if (!stands && conclusion.itemised)
        itemise(hearing, &conclusion, whole, &results);
    else if (stands || sum_up(hearing, &conclusion, &whole))
        VEC_PUSH(arena, &results, whole);

    if (results.count == 0 && whole.name)
        VEC_PUSH(arena, &results,
                 (struct outcome){
                     .name = whole.name, .status = STATUS_NOT_RUN, .message = NOT_IN_PROGRAM});
    return results;
}
