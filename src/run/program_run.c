#include "run/program_run.h"

#include "run/nested.h"
#include "run/packing.h"
#include "run/queue.h"
#include "run/reproduction.h"

void program_run_init(struct program_run *self, struct run *run, struct selection *selection)
{
    *self = (struct program_run){
        .run = run,
        .selection = selection,
        .program = selection->program,
        .split = SPLIT_NONE,
        .catalog = {.arena = &self->arena, .narrowing = NARROWING_NAMES},
        .timing = {.past = history_start_cost(run->plan.options->history, selection->program->name),
                   .past_mean = -1},
    };
}

bool program_run_is_listed(const struct program_run *self)
{
    return self->selection->listing.state == LISTING_DONE;
}

void program_run_add_records(struct program_run *self)
{
    while (self->records.count < self->catalog.cases.count)
        VEC_PUSH(&self->arena, &self->records, (struct case_record){.estimate = -1});
}

size_t program_run_add_case(struct program_run *self, struct test_case test_case)
{
    size_t index = catalog_add(&self->catalog, test_case);
    program_run_add_records(self);
    self->selected++;
    return index;
}

void program_run_forget_case(struct program_run *self, size_t index)
{
    if (self->records.items[index].state == CASE_WAITING)
        queue_remove(self, index);
    self->records.items[index].state = CASE_UNWANTED;
    self->finished++;
}

void program_run_add_batch(struct program_run *self, struct batch batch)
{
    batch.cases = index_list_copy(&self->arena, &batch.cases);
    batch.gpu_memory = MAX(batch.gpu_memory, packing_memory_of(self, &batch.cases));
    VEC_PUSH(&self->arena, &self->batches, batch);
}

static struct attempt last_attempt(const struct program_run *self,
                                   const struct failed_attempts *attempts)
{
    const struct outcome *last = &attempts->last;
    return (struct attempt){last->status,
                            last->seconds,
                            last->message,
                            last->output,
                            workspace_time(&self->run->runner->workspace, last->started),
                            attempts->origin.worker};
}

struct failed_attempts *program_run_add_attempt(struct program_run *self,
                                                struct failed_attempts *attempts,
                                                const struct outcome *failure,
                                                const struct origin *origin)
{
    struct arena *arena = &self->arena;
    if (attempts)
        VEC_PUSH(arena, &attempts->earlier, last_attempt(self, attempts));
    else
        attempts = ARENA_NEW(arena, struct failed_attempts);
    *attempts = (struct failed_attempts){.earlier = attempts->earlier,
                                         .starved = attempts->starved,
                                         .last = outcome_copy(arena, failure),
                                         .origin = {str_copy(arena, origin->log),
                                                    str_copy(arena, origin->device), origin->worker,
                                                    origin->process, origin->nested}};
    return attempts;
}

void program_run_hold_failure(struct program_run *self, size_t index, const struct outcome *failure,
                              const struct origin *origin)
{
    struct case_record *record = &self->records.items[index];
    record->failures = program_run_add_attempt(self, record->failures, failure, origin);
    self->finished -= record->state == CASE_DONE; /* it had passed before */
    record->state = CASE_CLAIMED;
}

static void describe_recovery(struct program_run *self, const struct failed_attempts *attempts,
                              struct result *result, struct detail *detail)
{
    struct arena *arena = &self->arena;
    const char *culprit = attempts->suspected_culprit;
    VEC_EACH (attempt, &attempts->earlier)
        VEC_PUSH(arena, &detail->attempts, *attempt);
    VEC_PUSH(arena, &detail->attempts, last_attempt(self, attempts));
    if (result->status != STATUS_PASSED)
        return;
    result->status = STATUS_FLAKY;
    detail->cause = attempts->cause ? attempts->cause : culprit ? CAUSE_VICTIM : CAUSE_RETRY;
    detail->culprit = culprit;
    detail->file = attempts->last.file;
    detail->line = attempts->last.line;
    detail->log = attempts->origin.log;
    if (attempts->cause)
        detail->message = attempts->explanation;
    else if (culprit)
        detail->message = str_format(
            arena, "failed after %s had failed in the same process, and passed in a fresh one",
            culprit);
    else
        detail->message =
            str_format(arena, "passed on attempt %zu, after: %s", detail->attempts.count + 1,
                       str_or(attempts->last.message, "a failure"));
}

/* `outcome` may be the last of `attempts`. */
static void emit(struct program_run *self, uint32_t index, bool is_case,
                 const struct outcome *outcome, const struct origin *origin,
                 const struct failed_attempts *attempts)
{
    struct run *run = self->run;
    bool has_case = is_case && !self->selection->listing.is_stand_in;
    struct test_case test_case =
        has_case ? self->catalog.cases.items[index] : (struct test_case){0};
    test_case.type_param = str_or(test_case.type_param, outcome->type_param);
    struct detail detail;
    struct result result = outcome_to_result(outcome, origin ? origin->log : NULL, &detail);
    result.place.index = index;
    /* Behind ctest the cost of a start is unknown, so nothing could be taken off. */
    result.cold = outcome->order == 1 && !plan_is_behind_ctest(&run->plan);
    if (origin) {
        result.device = origin->device;
        result.worker = origin->worker;
        result.started = (float)workspace_time(&run->runner->workspace, outcome->started);
    }
    if (attempts && outcome == &attempts->last)
        detail.attempts = attempts->earlier;
    else if (attempts && !outcome->provisional)
        describe_recovery(self, attempts, &result, &detail);
    detail.needs_own_gpu =
        is_case ? self->records.items[index].needs_own_gpu
                : (attempts && attempts->starved > 0) || (self->selection->listing.is_stand_in &&
                                                          self->records.items[0].needs_own_gpu);
    result.detail = &detail;

    struct arena scratch = {0};
    bool has_recovered = attempts && outcome->status == STATUS_PASSED;
    const struct origin *failed_in = has_recovered ? &attempts->origin : origin;
    if ((has_recovered || status_is_failure(outcome->status)) && failed_in && failed_in->process)
        reproduction_add(&scratch, self, has_case ? index : CATALOG_NONE,
                         has_recovered ? &attempts->last : outcome, failed_in->process, &detail);
    result = run_report_case(run, self->program, has_case ? &test_case : NULL, result);
    arena_free(&scratch);
    if (outcome->provisional)
        return;
    self->is_red |= result_verdict(&result) != VERDICT_PASSED;
    self->has_failed |= self->is_red || status_is_failure(outcome->status);
    self->has_passed |= outcome->status == STATUS_PASSED;
    run->fixture_results += self->selection->is_needed;
}

void program_run_report_case(struct program_run *self, size_t index, const struct outcome *outcome,
                             const struct origin *origin)
{
    struct case_record *record = &self->records.items[index];
    emit(self, (uint32_t)index, true, outcome, origin, record->failures);
    if (outcome->provisional)
        return;
    if (record->state == CASE_WAITING)
        queue_remove(self, index);
    self->finished += record->state != CASE_DONE;
    record->state = CASE_DONE;
    record->status = (uint8_t)outcome->status;
}

void program_run_report_disabled(struct program_run *self, size_t index)
{
    const struct program *program = self->program;
    bool by_ctest = program_is_disabled(program);
    program_run_report_case(self, index,
                            &(struct outcome){.status = STATUS_SKIPPED,
                                              .message = by_ctest
                                                             ? CTEST_DISABLED_REASON
                                                             : program->framework->disabled_reason,
                                              .planned = by_ctest},
                            NULL);
}

void program_run_report_failure(struct program_run *self, size_t index)
{
    const struct failed_attempts *attempts = self->records.items[index].failures;
    if (attempts)
        program_run_report_case(self, index, &attempts->last, &attempts->origin);
}

void program_run_give_up_case(struct program_run *self, size_t index, const char *reason)
{
    struct failed_attempts *attempts = self->records.items[index].failures;
    if (!attempts) {
        program_run_report_case(
            self, index, &(struct outcome){.status = STATUS_NOT_RUN, .message = reason}, NULL);
        return;
    }
    const char *culprit = attempts->last.culprit = attempts->suspected_culprit;
    if (culprit)
        attempts->last.message = str_format(
            &self->arena, "%s\nIt may be a victim of %s, which had failed in the same process.",
            str_or(attempts->last.message, ""), culprit);
    program_run_report_failure(self, index);
}

/* Returns whether the inner rtest's results say all that there is to say of the process. */
static bool report_nested(struct program_run *self, const struct origin *origin)
{
    struct arena scratch = {0};
    const struct nested_report report =
        nested_report(&scratch, self->run, self->program, origin->nested, origin->log);
    bool says_all = true;
    VEC_EACH (outcome, &report.judgement.outcomes)
        says_all &= outcome->name != NULL;
    self->is_red |= report.is_red;
    self->has_failed |= report.is_red;
    self->has_passed |= !report.is_red;
    arena_free(&scratch);
    return says_all;
}

void program_run_report_own(struct program_run *self, const struct outcome *outcome,
                            const struct origin *origin, const struct failed_attempts *attempts,
                            bool is_whole)
{
    const char *message = str_or(outcome->message, "");
    /* In the place of the first case, it replaces what was known provisionally. */
    bool is_first = is_whole && self->own_messages.count == 0 &&
                    (self->records.count == 0 || self->records.items[0].state != CASE_DONE);
    if (!outcome->provisional && str_list_has(&self->own_messages, message))
        return;
    bool has_recovered = attempts && outcome != &attempts->last;
    if (origin && origin->nested && report_nested(self, origin) && !has_recovered)
        return;
    emit(self, is_first ? 0 : PLACE_OUTSIDE + (uint32_t)self->own_messages.count, false, outcome,
         origin, attempts);
    if (!outcome->provisional)
        VEC_PUSH(&self->arena, &self->own_messages, str_copy(&self->arena, message));
}

void program_run_give_up_rest(struct program_run *self, const char *message)
{
    program_run_report_own(self, &(struct outcome){.status = STATUS_NOT_RUN, .message = message},
                           NULL, NULL, false);
}

void program_run_drop_batch(struct program_run *self, const struct batch *batch, const char *reason)
{
    const struct failed_attempts *own = batch->own_failure;
    if (batch_is_experiment(batch))
        return;
    if (own)
        program_run_report_own(self, &own->last, &own->origin, own, false);
    else if (batch->kind == BATCH_WHOLE && batch->cases.count == 0 && batch->retries == 0)
        program_run_give_up_rest(self, reason);
    VEC_EACH (index, &batch->cases) {
        if (self->records.items[*index].state != CASE_CLAIMED)
            continue;
        if (own && self->selection->listing.is_stand_in)
            program_run_forget_case(self, *index);
        else
            program_run_give_up_case(self, *index, reason);
    }
    if (batch->kind == BATCH_CHECK && !self->is_red && !pool_is_stopped(&self->run->plan.pool))
        run_note_unchecked(self->run, self->program->name, reason);
}
