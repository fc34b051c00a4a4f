#include "inquiry/causes.h"

#include "inquiry/contention.h"
#include "inquiry/device.h"
#include "inquiry/own_order.h"
#include "inquiry/proof.h"
#include "inquiry/tracing.h"
#include "inquiry/victims.h"

static bool is_case(const struct failure *failure)
{
    return failure->suspect->index != CATALOG_NONE;
}

static bool has_failed(const struct failure *failure)
{
    return status_is_failure(failure->sighting->status);
}

static bool has_sanitizer_report(const struct failure *failure)
{
    return failure->sighting->outcome->sanitizer_report != NULL;
}

/* For suspects that all have their `rerun`. */
static void read_reruns(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects)
        proof_read_rerun(self, *failure);
}

static void read_rerun_of_all(struct hearing *self, const struct trial *rerun)
{
    VEC_EACH (failure, &self->suspects)
        (*failure)->rerun = rerun;
    read_reruns(self);
}

static bool lacked_memory(const struct hearing *self, const struct failure *failure)
{
    (void)self;
    return failure->sighting->lacks_memory;
}

static void pass_with_own_gpu(struct hearing *self)
{
    struct experiment experiment = proof_in_its_place(self);
    experiment.company = COMPANY_OTHER_GPUS;
    experiment.purpose = "with the GPU to itself, since it lacked memory beside other workers";
    read_rerun_of_all(self, lab_ask(self->lab, experiment));
}

/* The cases among which a failure outside the cases may have its owner. */
static index_list possible_owners(const struct hearing *self)
{
    const struct trial *trial = self->trial;
    index_list cases = {0};
    VEC_EACH (index, &trial->asked.cases)
        if (trial->reach != REACH_UNSEEN || !trial_find(trial, *index))
            VEC_PUSH(self->scratch, &cases, *index);
    return cases;
}

/* ctest would have blamed one of the joined tests. And a process that died without showing its
 * cases may have died in any that it did not report. */
static bool may_belong_to_a_case(const struct hearing *self, const struct failure *failure)
{
    const struct policy *policy = self->inquiry->policy;
    return !is_case(failure) && has_failed(failure) && self->trial->asked.cases.count > 1 &&
           (self->trial->reach == REACH_UNSEEN
                ? !policy->keeps_together && possible_owners(self).count > 0
                : policy->arrangement == ARRANGEMENT_JOINED && self->trial->reach == REACH_END);
}

static trial_list ask_for_halves(struct hearing *self)
{
    const index_list cases = possible_owners(self);
    self->question->has_passed_on |= self->trial->reach == REACH_UNSEEN;
    return proof_in_halves(self->lab, self->scratch, self->trial, &cases,
                           self->trial->reach == REACH_UNSEEN ? NEED_ALWAYS : NEED_BUDGET);
}

/* The judge gives such a failure to the case where a process has only one. */
static bool shows_it_too(const struct trial *whole, const struct trial *half)
{
    bool is_death = whole->reach == REACH_UNSEEN;
    VEC_EACH (own, &half->own)
        if (status_is_failure(own->status))
            return true;
    VEC_EACH (sighting, &half->cases) {
        const struct sighting *before = trial_find(whole, sighting->index);
        if (status_is_failure(sighting->status) && !(before && status_is_failure(before->status)) &&
            (is_death ? half->reach == REACH_DIED : half->asked.cases.count == 1))
            return true;
    }
    return false;
}

/* A half that has the failure too takes it over, and is examined in its turn. A failure at exit may
 * also belong to a half that died before its exit, as on a bad GPU, so then it is kept. */
static void pass_on_to_halves(struct hearing *self)
{
    const trial_list halves = ask_for_halves(self);
    bool is_taken_over = false;
    bool may_be_hidden = false;
    VEC_EACH (half, &halves) {
        bool shows_it = shows_it_too(self->trial, lab_read(self->lab, *half));
        is_taken_over |= shows_it;
        may_be_hidden |=
            !shows_it && self->trial->reach == REACH_END && (*half)->reach == REACH_DIED;
    }
    VEC_EACH (failure, &self->suspects)
        (*failure)->pass = is_taken_over && !may_be_hidden ? (*failure)->sighting : NULL;
}

static bool follows_standing_failure(const struct hearing *self, const struct failure *failure)
{
    return is_case(failure) && has_failed(failure) && self->inquiry->policy->seeks_victims &&
           self->question->first_standing < failure->position;
}

static bool follows_known_failure(const struct hearing *self, const struct failure *failure)
{
    return is_case(failure) && has_failed(failure) && !self->trial->hit_limit &&
           !has_sanitizer_report(failure) && self->question->first_known < failure->position;
}

static void pass_without_known_failures(struct hearing *self)
{
    read_rerun_of_all(self, victims_ask_without_known(self));
}

static bool may_be_retried(const struct hearing *self, const struct failure *failure)
{
    const struct policy *policy = self->inquiry->policy;
    size_t retries = is_case(failure) ? self->inquiry->cases.items[failure->suspect->index].retries
                                      : policy->retries;
    return self->trial->asked.attempt < retries && has_failed(failure) &&
           !has_sanitizer_report(failure) &&
           (is_case(failure) || policy->keeps_together || self->trial->hit_limit);
}

/* If the retry fails too, that failure gets the next one. */
static void pass_on_a_retry(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects) {
        const index_list only = {&(*failure)->suspect->index, 1, 1};
        struct experiment retry = proof_needs_whole_process(self, *failure)
                                      ? trial_again(self->trial, ROLE_PROOF)
                                      : trial_with_cases(self->trial, only, ROLE_PROOF);
        retry.need = NEED_ALWAYS;
        retry.attempt = self->trial->asked.attempt + 1;
        (*failure)->rerun = lab_ask(self->lab, retry);
    }
    read_reruns(self);
    VEC_EACH (failure, &self->suspects)
        if ((*failure)->pass && (*failure)->pass->status == STATUS_SKIPPED)
            (*failure)->pass = NULL;
}

/* Where nothing in a program works, the order is not to blame. */
static bool was_out_of_order(const struct hearing *self, const struct failure *failure)
{
    const struct inquiry *inquiry = self->inquiry;
    return has_failed(failure) && failure->position >= self->question->own_order &&
           !self->trial->hit_limit && (inquiry->has_passed || !inquiry->is_red);
}

static bool was_joined(const struct hearing *self, const struct failure *failure)
{
    return self->inquiry->policy->arrangement == ARRANGEMENT_JOINED &&
           was_out_of_order(self, failure) &&
           (is_case(failure) ||
            (self->trial->reach == REACH_END && may_belong_to_a_case(self, failure)));
}

/* The own order leaves out the cases whose failure is known or stands, so it cannot show that a
 * failure outside the cases has nothing to do with those. */
static bool can_be_absent_in_own_order(const struct hearing *self, const struct failure *failure)
{
    return is_case(failure) ||
           (!has_sanitizer_report(failure) && self->question->first_known == SIZE_MAX &&
            self->question->first_standing == SIZE_MAX);
}

/* A process that is resumed after an excused crash lacks the cases before it, as a batch does. */
static bool was_split(const struct hearing *self, const struct failure *failure)
{
    const struct inquiry *inquiry = self->inquiry;
    enum arrangement arrangement = inquiry->policy->arrangement;
    bool is_resumed = arrangement == ARRANGEMENT_KEPT && inquiry->has_resumed && !inquiry->is_red;
    return (arrangement == ARRANGEMENT_SPLIT || is_resumed) && was_out_of_order(self, failure) &&
           can_be_absent_in_own_order(self, failure);
}

static bool passed_out_of_order(const struct hearing *self, const struct failure *failure)
{
    return failure->sighting->is_unexpected && failure->position >= self->question->own_order;
}

static void pass_in_own_order(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects)
        (*failure)->rerun = own_order_ask(self, *failure, COMPANY_OTHER_PROGRAMS);
    read_reruns(self);
}

/* A failure outside the cases has to be absent from both halves. */
static void pass_unjoined(struct hearing *self)
{
    static const struct sighting absent = {.index = CATALOG_NONE, .status = STATUS_PASSED};
    trial_list halves = {0};
    VEC_EACH (failure, &self->suspects) {
        halves = is_case(*failure) ? halves : ask_for_halves(self);
        (*failure)->rerun =
            is_case(*failure) ? own_order_ask(self, *failure, COMPANY_ANY) : *VEC_LAST(&halves);
    }
    bool are_complete = true;
    VEC_EACH (half, &halves)
        are_complete &= trial_is_complete(lab_read(self->lab, *half));
    VEC_EACH (failure, &self->suspects)
        if (is_case(*failure))
            proof_read_rerun(self, *failure);
        else if (are_complete)
            (*failure)->pass = &absent;
}

/* A sanitizer's report or a GPU fault is a bug of the program, whatever brought it out. A crash or
 * a timeout is costly to repeat and seldom a clash, so it needs some sign that it may be one. */
static bool had_neighbours(const struct hearing *self, const struct failure *failure)
{
    bool is_likely =
        failure->sighting->status == STATUS_FAILED ||
        (has_failed(failure) && (failure->went_away || self->inquiry->clashes.count > 0));
    return is_likely && self->trial->had_company && !self->trial->hit_limit &&
           !has_sanitizer_report(failure) && !failure->sighting->has_gpu_fault &&
           contention_is_plausible(self->inquiry);
}

static const struct cause rows[] = {
    {CAUSE_MEMORY, TURN_AT_ONCE, lacked_memory, pass_with_own_gpu, NULL, NULL},
    /* A bad GPU would mislead the rows below. */
    {CAUSE_DEVICE, TURN_AT_ONCE, device_may_be_bad, device_pass_elsewhere, device_is_retired,
     device_must_wait},
    {CAUSE_DEVICE, TURN_LATE, device_was_bad, device_move, device_is_retired, NULL},
    {CAUSE_TRACING, TURN_AT_ONCE, tracing_watch_may_be_to_blame, tracing_pass_untraced, NULL, NULL},
    {CAUSE_TRACING, TURN_AT_ONCE, tracing_may_be_to_blame, tracing_pass_untraced,
     tracing_fail_again, NULL},
    {CAUSE_NONE, TURN_AT_ONCE, may_belong_to_a_case, pass_on_to_halves, NULL, NULL},
    /* The job is red anyway, so nothing has to fail again. */
    {CAUSE_VICTIM, TURN_AT_ONCE, follows_standing_failure, victims_pass_afresh, NULL, NULL},
    {CAUSE_VICTIM, TURN_AT_ONCE, follows_known_failure, pass_without_known_failures, proof_replay,
     NULL},
    {CAUSE_JOINING, TURN_IN_ORDER, was_joined, pass_unjoined, proof_replay, NULL},
    {CAUSE_RETRY, TURN_IN_ORDER, may_be_retried, pass_on_a_retry, NULL, NULL},
    {CAUSE_SPLITTING, TURN_LATE, was_split, pass_in_own_order, proof_replay, NULL},
    /* A known failure may need the cases before it. If it fails after those, that is its result. */
    {CAUSE_NONE, TURN_LATE, passed_out_of_order, pass_in_own_order, NULL, NULL},
    {CAUSE_CONTENTION, TURN_ALONE, had_neighbours, contention_pass_alone, contention_fail_again,
     NULL},
};

const cause_table causes = {rows, COUNT_OF(rows), 0};
