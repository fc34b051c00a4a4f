#include "run/recovery.h"

#include "run/check.h"
#include "run/retry.h"
#include "run/starvation.h"

/* Rechecks this cheap are always affordable; the times of instant cases are mostly noise. */
static const double NEGLIGIBLE_SECONDS = 1;
/* What is left for a replay after a run of the whole program in its own order. */
static const double EXPERIMENT_SECONDS = 3;

enum {
    /* How often a recheck that cleared nothing is followed by another, because its first case
     * failed in a new way, as it would if two culprits stood side by side. */
    MOST_FRUITLESS_RECHECKS = 3
};

static void add_batch(struct program_run *program, enum batch_kind kind, size_t *cases,
                      size_t count)
{
    if (count > 0)
        program_run_add_batch(program, (struct batch){kind, .cases = {cases, count, count}});
}

static void believe_all(struct batch_run *self, const index_list *cases)
{
    VEC_EACH (index, cases) {
        self->program->records.items[*index].failures->last.culprit = NULL;
        retry_case_or_report(self, *index);
    }
}

/* The last suspect is the likeliest victim. If it passes alone, real failures stand in front of the
 * culprit, and halving finds the way past them. */
static void probe(struct program_run *program, index_list suspects)
{
    add_batch(program, BATCH_PROBE, VEC_LAST(&suspects), 1);
    suspects.count--;
    VEC_LAST(&program->batches)->held_back = index_list_copy(&program->arena, &suspects);
}

static void after_probe(struct batch_run *self, bool is_promising)
{
    const index_list *held_back = &self->batch.held_back;
    size_t half = held_back->count / 2;
    if (!is_promising) {
        believe_all(self, held_back);
        return;
    }
    add_batch(self->program, BATCH_RECHECK, held_back->items, half);
    add_batch(self->program, BATCH_RECHECK, held_back->items + half, held_back->count - half);
}

static bool is_recheck(const struct batch *batch)
{
    return batch->kind == BATCH_RECHECK || batch->kind == BATCH_PROBE;
}

/* Returns whether the reruns so far took no longer than the rest. */
static bool account_for_time(const struct batch_run *self, double seconds)
{
    struct program_run *program = self->program;
    double failing = 0;
    VEC_EACH (failure, &self->failures)
        failing +=
            failure->is_held ? program->records.items[failure->index].failures->last.seconds : 0;
    if (self->batch.kind == BATCH_CONFIRM ||
        (self->batch.kind == BATCH_CHECK && self->batch.depth > 0))
        program->recovery.wasted_seconds += seconds;
    else if (is_recheck(&self->batch))
        program->recovery.wasted_seconds += failing;
    else if (self->batch.kind != BATCH_CHECK)
        program->recovery.useful_seconds += seconds;
    if (is_recheck(&self->batch) && self->cleared > 0)
        program->recovery.useful_seconds += seconds - failing;
    return program->recovery.wasted_seconds <=
           MAX(program->recovery.useful_seconds, NEGLIGIBLE_SECONDS);
}

bool recovery_can_afford_experiments(const struct program_run *program, double seconds)
{
    return program->recovery.wasted_seconds + seconds <=
           program->recovery.useful_seconds + EXPERIMENT_SECONDS;
}

static void recheck(struct batch_run *self, index_list suspects, bool is_affordable)
{
    struct program_run *program = self->program;
    bool is_first = !is_recheck(&self->batch);
    bool is_promising = is_first || self->cleared > 0 ||
                        (self->failures.count > 0 && self->failures.items[0].is_of_new_kind &&
                         program->recovery.fruitless_rechecks++ < MOST_FRUITLESS_RECHECKS);
    if (self->batch.kind == BATCH_PROBE)
        after_probe(self, is_promising && is_affordable);
    if (is_first || (is_promising && is_affordable))
        add_batch(program, BATCH_RECHECK, suspects.items, suspects.count);
    else if (self->batch.kind == BATCH_RECHECK && is_affordable && suspects.count > 0)
        probe(program, suspects);
    else
        believe_all(self, &suspects);
}

/* As written, and where one verdict covers a whole process, a failure is not taken apart. */
static bool can_recheck(const struct batch_run *self)
{
    const struct program_run *program = self->program;
    return program->run->plan.mode == MODE_CASES && !program_is_judged_whole(program->program) &&
           !program->resume.is_unstable;
}

/* Settles the failures that are believed at once, and returns the others. */
static index_list find_suspects(struct batch_run *self, bool follows_known_failure)
{
    struct program_run *program = self->program;
    index_list suspects = {0};
    VEC_EACH (failure, &self->failures) {
        if (!failure->is_held || failure->is_starved)
            continue;
        struct failed_attempts *attempts = program->records.items[failure->index].failures;
        if (failure == self->failures.items || retry_is_known_failure(program, failure->index) ||
            (!follows_known_failure && !can_recheck(self))) {
            retry_case_or_report(self, failure->index);
        } else {
            attempts->suspected_culprit =
                program->catalog.cases.items[self->failures.items[0].index].name;
            VEC_PUSH(self->arena, &suspects, failure->index);
        }
    }
    return suspects;
}

bool recovery_review(struct batch_run *self, const struct judgement *judgement,
                     const outcome_list *own, double seconds)
{
    bool is_affordable = account_for_time(self, seconds);
    bool follows_known_failure =
        self->failures.count > 0 &&
        retry_is_known_failure(self->program, self->failures.items[0].index);
    if (retry_whole_batch(self, judgement, own, follows_known_failure))
        return true;
    starvation_rerun_cases(self);
    check_conclude(self, judgement);
    if (self->batch.kind == BATCH_CONFIRM)
        return false;

    const index_list suspects = find_suspects(self, follows_known_failure);
    if (follows_known_failure && suspects.count > 0 &&
        (is_affordable || self->batch.kind != BATCH_CHECK)) {
        check_victims(self);
        recheck(self, (index_list){0}, is_affordable);
        return false;
    }
    if (follows_known_failure)
        VEC_EACH (index, &suspects)
            program_run_give_up_case(self->program, *index, NULL);
    recheck(self, follows_known_failure ? (index_list){0} : suspects, is_affordable);
    if (judgement->needs_check)
        check_exit_status_later(self);
    return false;
}
