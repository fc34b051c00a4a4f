#include "run/retry.h"
#include "run/arrangement.h"

bool retry_is_known_failure(const struct program_run *program, size_t index)
{
    const struct failed_attempts *attempts = program->records.items[index].failures;
    return attempts && run_excuses(program->run, program->program, &attempts->last);
}

static bool has_retries_left(const struct batch_run *self)
{
    return !self->program->program->takes_options &&
           self->batch.retries < self->program->run->plan.options->retries;
}

static bool is_about_the_process(const struct batch_run *self)
{
    return program_is_judged_whole(self->program->program) || self->hit_process_limit;
}

void retry_case_or_report(struct batch_run *self, size_t index)
{
    struct program_run *program = self->program;
    program->records.items[index].failures->suspected_culprit = NULL;
    if (has_retries_left(self) && !is_about_the_process(self) &&
        !program->records.items[index].failures->last.sanitizer_report &&
        !retry_is_known_failure(program, index))
        program_run_add_batch(program, (struct batch){BATCH_RETRY, .cases = {&index, 1, 1},
                                                      .retries = self->batch.retries + 1});
    else if (!arrangement_holds_case(self, index))
        program_run_report_failure(program, index);
}

static const struct outcome *find_unexcused(const struct program_run *program,
                                            const outcome_list *own)
{
    VEC_EACH (outcome, own)
        if (status_is_failure(outcome->status) &&
            !run_excuses(program->run, program->program, outcome))
            return outcome;
    return NULL;
}

static bool has_unexcused_case(const struct batch_run *self)
{
    VEC_EACH (failure, &self->failures)
        if (failure->is_held && !retry_is_known_failure(self->program, failure->index))
            return true;
    return false;
}

/* What becomes of the failure that the batch was to retry. Only a run to the end clears it. */
static void settle_own_failure(struct batch_run *self, const struct judgement *judgement,
                               outcome_list *own)
{
    struct program_run *program = self->program;
    struct failed_attempts *attempts = self->batch.own_failure;
    bool is_whole = judgement->reach == REACH_WHOLE;
    const struct outcome pass = {.status = STATUS_PASSED, .started = self->started};
    const struct outcome *outcome = own->count > 0 ? own->items : &pass;
    if (status_is_failure(outcome->status))
        program_run_add_attempt(program, attempts, outcome, &self->origin);
    bool clears = outcome->status == STATUS_PASSED ||
                  (outcome->status == STATUS_SKIPPED && attempts_only_starved(attempts));
    if (clears && (is_whole || judgement->reach == REACH_END))
        program_run_report_own(program, outcome, &self->origin, attempts, is_whole);
    else
        program_run_report_own(program, &attempts->last, &attempts->origin, attempts, is_whole);
    if (own->count > 0)
        *own = (outcome_list){own->items + 1, own->count - 1, 0};
}

static void report_own(struct batch_run *self, const struct judgement *judgement, outcome_list own)
{
    if (self->batch.own_failure)
        settle_own_failure(self, judgement, &own);
    VEC_EACH (outcome, &own) {
        struct outcome reported = *outcome;
        bool is_follow_up = self->batch.kind == BATCH_CHECK || self->batch.kind == BATCH_CONFIRM;
        if (is_follow_up && !status_is_failure(outcome->status))
            continue;
        if (self->batch.kind == BATCH_CHECK)
            reported.message =
                str_format(self->arena, "%s\nThis showed when its cases ran again without %s.",
                           outcome->message, self->batch.excused);
        if (!arrangement_holds_own(self, judgement, &reported))
            program_run_report_own(self->program, &reported, &self->origin, NULL,
                                   judgement->reach == REACH_WHOLE &&
                                       judgement->outcomes.count == 1);
    }
}

bool retry_whole_batch(struct batch_run *self, const struct judgement *judgement,
                       const outcome_list *own, bool follows_known_failure)
{
    struct program_run *program = self->program;
    const struct outcome *own_failure = find_unexcused(program, own);
    bool has_failure = own_failure || ((!follows_known_failure || self->hit_process_limit) &&
                                       has_unexcused_case(self));
    if (!has_failure || !has_retries_left(self) || !is_about_the_process(self) ||
        judgement->reach == REACH_STOPPED || self->batch.kind == BATCH_CONFIRM) {
        report_own(self, judgement, *own);
        return false;
    }
    struct batch again = self->batch;
    again.retries++;
    if (own_failure)
        again.own_failure =
            program_run_add_attempt(program, again.own_failure, own_failure, &self->origin);
    program_run_add_batch(program, again);
    return true;
}
