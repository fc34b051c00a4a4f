#include "run/check.h"

#include "run/retry.h"

enum {
    /* A check can itself have a failure that a retry excuses, which needs another check. */
    MOST_NESTED_CHECKS = 3
};

static int compare_indices(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)a, *(const size_t *)b);
}

/* The cases that the process ran, and those that a check did not reach. */
static index_list original_cases(const struct batch_run *self)
{
    struct program_run *program = self->program;
    index_list cases = index_list_copy(
        &program->arena, self->batch.kind == BATCH_CHECK ? &self->batch.cases : &self->told);
    VEC_SORT(&cases, compare_indices);
    return cases;
}

static struct batch make_check(const struct batch_run *self, bool keeps_suspects)
{
    struct program_run *program = self->program;
    const struct batch_failure *first = self->failures.items;
    struct batch check = {.kind = BATCH_CHECK,
                          .excused = program->catalog.cases.items[first->index].name,
                          .original = original_cases(self),
                          .depth = self->batch.kind == BATCH_CHECK ? self->batch.depth + 1 : 0};
    VEC_EACH (index, &check.original) {
        const struct case_record *record = &program->records.items[*index];
        bool is_suspect = record->state == CASE_CLAIMED && record->failures &&
                          record->failures->suspected_culprit;
        if (record->failed_in != self->serial || (keeps_suspects && is_suspect))
            VEC_PUSH(&program->arena, &check.cases, *index);
    }
    return check;
}

/* Such a regex may match what a program prints outside its cases. */
static bool checks_even_no_case(const struct program *program)
{
    const struct ctest_test *test = program->test;
    return test && test->fail_patterns.count > 0 && test->pass_patterns.count == 0 &&
           program->framework->can_run_nothing;
}

void check_exit_status_later(struct batch_run *self)
{
    struct program_run *program = self->program;
    const struct run *run = program->run;
    bool can_be_excused = run->plan.excuses.known.rules.count > 0 ||
                          run->plan.options->retries > 0 || program->arrangement.open > 0 ||
                          self->starved.count > 0;
    if (!can_be_excused || program->is_red || self->failures.count == 0)
        return;
    const struct batch check = make_check(self, false);
    if (check.cases.count == 0 && !checks_even_no_case(program->program))
        return;
    /* Starved cases wait until their GPU is idle, so a later check would run beside nothing. */
    if (check.depth >= MOST_NESTED_CHECKS)
        run_note_unchecked(program->run, program->program->name,
                           "each such run had another failure");
    else if (self->starved.count > 0)
        program_run_add_batch(program, check);
    else
        VEC_PUSH(&program->arena, &program->recovery.pending_checks, check);
}

void check_victims(struct batch_run *self)
{
    program_run_add_batch(self->program, make_check(self, true));
}

static bool is_unconfirmed(const struct case_record *record)
{
    return record->state == CASE_CLAIMED && record->failures && record->failures->unconfirmed;
}

/* What ran after the last victim has no bearing on it. */
static void ask_for_confirmation(struct batch_run *self)
{
    index_list cases = self->batch.original;
    while (cases.count > 0 &&
           (!is_unconfirmed(&self->program->records.items[*VEC_LAST(&cases)]) ||
            self->program->records.items[*VEC_LAST(&cases)].told_by != self->serial))
        cases.count--;
    if (cases.count > 0)
        program_run_add_batch(self->program, (struct batch){BATCH_CONFIRM, .cases = cases});
}

static void conclude_check(struct batch_run *self, const struct judgement *judgement)
{
    struct program_run *program = self->program;
    size_t missing = 0;
    VEC_EACH (index, &self->batch.cases) {
        const struct case_record *record = &program->records.items[*index];
        missing += record->told_by != self->serial;
        if (record->told_by != self->serial && record->state == CASE_CLAIMED)
            program_run_give_up_case(program, *index, judgement->reason);
    }
    bool is_other_run = self->ran_unrequested ? judgement->needs_check
                                              : missing > 0 && judgement->reach == REACH_END;
    if ((is_other_run || judgement->reach == REACH_OPTED_OUT) && !program->is_red)
        run_note_unchecked(program->run, program->program->name,
                           "it did not run the cases that it was asked for");
    ask_for_confirmation(self);
}

static void conclude_confirmation(struct batch_run *self)
{
    struct program_run *program = self->program;
    bool follows_known_failure =
        self->failures.count > 0 && retry_is_known_failure(program, self->failures.items[0].index);
    VEC_EACH (index, &self->batch.cases) {
        const struct case_record *record = &program->records.items[*index];
        if (!is_unconfirmed(record))
            continue;
        struct failed_attempts *attempts = record->failures;
        bool is_victim = follows_known_failure && record->failed_in == self->serial;
        bool is_retried = program->run->plan.options->retries > 0 &&
                          attempts->unconfirmed->status == STATUS_PASSED;
        if (!is_victim)
            attempts->suspected_culprit = attempts->last.culprit = NULL;
        if (is_victim || is_retried)
            program_run_report_case(program, *index, attempts->unconfirmed, &self->origin);
        else
            program_run_report_failure(program, *index);
    }
}

void check_conclude(struct batch_run *self, const struct judgement *judgement)
{
    if (self->batch.kind == BATCH_CHECK)
        conclude_check(self, judgement);
    else if (self->batch.kind == BATCH_CONFIRM)
        conclude_confirmation(self);
}
