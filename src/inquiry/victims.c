#include "inquiry/victims.h"

#include "inquiry/narrow.h"
#include "inquiry/proof.h"

enum {
    /* After so many victims whose failure does not come back, the others are not tried. */
    MOST_MISSES = 3
};

static const double QUICK_SECONDS = 1;

static struct experiment after(struct hearing *self, const index_list *before,
                               const failure_list *victims)
{
    index_list cases = index_list_copy(self->scratch, before);
    VEC_EACH (victim, victims)
        VEC_PUSH(self->scratch, &cases, (*victim)->suspect->index);
    struct experiment experiment = trial_with_cases(self->trial, cases, ROLE_PROBE);
    experiment.gpu = proof_own_gpu(self);
    experiment.purpose = before->count > 0
                             ? "to find the case that makes others fail"
                             : "in a fresh process, since another case had failed first";
    return experiment;
}

static const struct trial *run_one_after(struct hearing *self, const index_list *before,
                                         struct failure *victim)
{
    return lab_run(self->lab, after(self, before, &(failure_list){&victim, 1, 1}));
}

struct search {
    struct hearing *hearing;
    struct failure *victim;
};

static bool fails_after(void *context, const index_list *lists, size_t count, bool *shows)
{
    const struct search *search = context;
    struct hearing *hearing = search->hearing;
    for (size_t i = 0; i < count; i++) {
        const struct trial *trial = run_one_after(hearing, &lists[i], search->victim);
        if (!trial->is_over || trial->is_refused)
            return false;
        shows[i] = proof_find_failure(hearing, trial, search->victim);
    }
    return true;
}

/* For a case that passes alone. Leaves in `before` just the cases that it needs to fail. */
static bool find_needed(struct hearing *self, struct failure *victim, index_list *before)
{
    struct search search = {self, victim};
    return before->count > 0 &&
           proof_find_failure(self, run_one_after(self, before, victim), victim) &&
           narrow(self->scratch, &(struct narrower){fails_after, &search, 1}, before);
}

/* Returns whether the case passed. */
static bool take_rerun(struct hearing *self, struct failure *failure, const struct trial *trial)
{
    failure->pass = proof_find_pass(self, trial, failure);
    if (failure->pass || proof_find_failure(self, trial, failure))
        failure->rerun = trial;
    return failure->pass != NULL;
}

/* All of these have failed again in one process. They are either broken, or a second culprit is
 * among them. If one passes alone, the cases up to its culprit are taken out. Returns whether the
 * rest are worth another process. */
static bool skip_past_culprit(struct hearing *self, failure_list *left)
{
    const size_t samples[] = {left->count - 1, left->count / 2};
    for (size_t i = 0; i < COUNT_OF(samples) && samples[i] > 0; i++) {
        struct failure *victim = left->items[samples[i]];
        index_list before = {0};
        if (!take_rerun(self, victim, run_one_after(self, &before, victim)))
            continue;
        for (size_t at = 0; at < samples[i]; at++)
            VEC_PUSH(self->scratch, &before, left->items[at]->suspect->index);
        if (!find_needed(self, victim, &before))
            return false;
        while (left->items[0]->suspect->index != *VEC_LAST(&before))
            *left = (failure_list){left->items + 1, left->count - 1, 0};
        return true;
    }
    return false;
}

void victims_pass_afresh(struct hearing *self)
{
    for (failure_list left = self->suspects; left.count > 0;) {
        const struct trial *fresh = lab_run(self->lab, after(self, &(index_list){0}, &left));
        size_t news = 0;
        VEC_EACH (failure, &left)
            news += take_rerun(self, *failure, fresh) || (*failure)->rerun != fresh;
        if (fresh->cases.count == 0 || (news == 0 && !skip_past_culprit(self, &left)))
            return;

        /* Nothing came before the first case, and one that ended the process would do so again. */
        failure_list rest = {0};
        VEC_EACH (failure, &left) {
            const struct sighting *last = trial_find(fresh, (*failure)->suspect->index);
            bool is_fatal = last == VEC_LAST(&fresh->cases) && fresh->reach == REACH_DIED;
            if (failure > left.items && !(*failure)->pass && !(is_fatal && news > 0))
                VEC_PUSH(self->scratch, &rest, *failure);
        }
        left = rest;
    }
}

static bool is_known(const struct failure *failure)
{
    return failure->ruling == RULING_KNOWN ||
           (failure->ruling == RULING_EXCUSED && failure->pass->is_known);
}

const struct trial *victims_ask_without_known(struct hearing *self)
{
    const struct trial *trial = self->trial;
    bool *is_left_out = ARENA_ARRAY(self->scratch, bool, trial->cases.count + 1);
    VEC_EACH (failure, &self->question->failures)
        is_left_out[(*failure)->position] = is_known(*failure);
    index_list cases = {0};
    for (size_t i = 0; i < trial->cases.count; i++)
        if (!is_left_out[i])
            VEC_PUSH(self->scratch, &cases, trial->cases.items[i].index);

    struct experiment experiment = trial_with_cases(trial, cases, ROLE_PROOF);
    size_t first = trial->cases.items[self->question->first_known].index;
    experiment.without = self->inquiry->cases.items[first].name;
    /* The exit status has to be checked without them in any case. */
    experiment.need = trial->asked.role == ROLE_FIRST ? NEED_ALWAYS : NEED_BUDGET;
    return lab_ask(self->lab, experiment);
}

/* Tries the last of `before` as the culprit, and takes those that it is shown for out of `left`. */
static void try_culprit(struct hearing *self, const index_list *before, failure_list *left)
{
    const struct trial *without =
        lab_run(self->lab, after(self, &(index_list){before->items, before->count - 1, 0}, left));
    if (!proof_find_pass(self, without, left->items[0]))
        return;
    /* A failure that the search came across by chance must not serve as the proof too. */
    struct experiment proof = after(self, before, left);
    proof.attempt = 1;
    /* Victims fail much sooner than they pass, so one slow victim is tried before all are. */
    double seconds = 0;
    VEC_EACH (victim, left)
        seconds += self->inquiry->cases.items[(*victim)->suspect->index].seconds;
    proof.expects_failures = left->count > 1 && seconds > QUICK_SECONDS;
    if (proof.expects_failures &&
        !proof_find_failure(self, run_one_after(self, before, left->items[0]), left->items[0]))
        return;
    const struct trial *with = lab_run(self->lab, proof);
    failure_list rest = {0};
    VEC_EACH (victim, left) {
        if (proof_find_failure(self, with, *victim) && proof_find_pass(self, without, *victim))
            (*victim)->suspect->culprit = *VEC_LAST(before);
        else
            VEC_PUSH(self->scratch, &rest, *victim);
    }
    *left = rest;
}

static void seek_culprits(struct hearing *self, failure_list left)
{
    for (size_t misses = 0; left.count > 0 && misses < MOST_MISSES && !self->lab->is_blocked;) {
        struct failure *victim = left.items[0];
        index_list before = trial_cases(self->scratch, self->trial, victim->position);
        /* Most often it is the case just before the first victim. */
        if (before.count > 0)
            try_culprit(self, &(index_list){VEC_LAST(&before), 1, 1}, &left);
        if (left.count == 0 || left.items[0] != victim)
            continue;
        if (before.count > 1 &&
            proof_find_pass(self, run_one_after(self, &(index_list){0}, victim), victim) &&
            find_needed(self, victim, &before))
            try_culprit(self, &before, &left);
        if (left.count > 0 && left.items[0] == victim) {
            left = (failure_list){left.items + 1, left.count - 1, 0};
            misses++;
        }
    }
}

void victims_name_culprits(struct hearing *self)
{
    failure_list victims = {0};
    struct failure *standing = NULL;
    size_t known = 0;
    size_t culprit = CATALOG_NONE;
    VEC_EACH (entry, &self->question->failures) {
        struct failure *failure = *entry;
        bool is_victim = failure->ruling == RULING_EXCUSED && failure->cause == CAUSE_VICTIM &&
                         failure->pass->status == STATUS_PASSED;
        /* The proof that it is the victim of a known failure has shown which, if there is one. */
        if (is_victim && failure->has_failed_again && !failure->rests_on && known == 1)
            failure->suspect->culprit = culprit;
        else if (is_victim)
            VEC_PUSH(self->scratch, &victims, failure);
        known += is_known(failure);
        culprit = is_known(failure) ? failure->suspect->index : culprit;
        standing = failure->position == self->question->first_standing ? failure : standing;
    }
    if (!standing || standing->suspect->index == CATALOG_NONE ||
        !self->inquiry->policy->seeks_victims) {
        seek_culprits(self, victims);
        return;
    }

    /* The culprit may have passed, and then the failure that stands is only its first victim. Where
     * it reads like one, the search starts with it, since one case is quicker to try than all. */
    failure_list left = victims;
    if (left.count > 0 && str_equal(standing->sighting->outcome->message,
                                    left.items[0]->sighting->outcome->message)) {
        seek_culprits(self, (failure_list){&standing, 1, 1});
        if (standing->suspect->culprit != CATALOG_NONE)
            try_culprit(self, &(index_list){&standing->suspect->culprit, 1, 1}, &left);
    }
    seek_culprits(self, left);
    culprit = victims.count > 0 ? victims.items[0]->suspect->culprit : CATALOG_NONE;
    const struct sighting *earlier = trial_find(self->trial, culprit);
    if (earlier ? earlier < standing->sighting : standing->sighting->has_gpu_fault)
        seek_culprits(self, (failure_list){&standing, 1, 1});
}
