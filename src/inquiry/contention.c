#include "inquiry/contention.h"

#include <math.h>

#include "inquiry/own_order.h"
#include "inquiry/proof.h"

enum {
    MOST_FRUITLESS = 3,
    /* Each failure that is seen doubles both numbers of tries. */
    FEWEST_TRIES = 4,
    MOST_TRIES = 32, /* if they are quick */
};

static const double QUICK_SECONDS = BUDGET_SPARE_SECONDS;

bool contention_is_plausible(const struct inquiry *inquiry)
{
    return !inquiry->is_red || inquiry->fruitless_clashes < MOST_FRUITLESS;
}

static struct experiment by_themselves(const struct hearing *self, const failure_list *failures)
{
    index_list cases = {0};
    VEC_EACH (failure, failures) {
        if (proof_needs_whole_process(self, *failure))
            return trial_again(self->trial, ROLE_PROBE);
        VEC_PUSH(self->scratch, &cases, (*failure)->suspect->index);
    }
    return trial_with_cases(self->trial, cases, ROLE_PROBE);
}

static const struct trial *run_alone(struct hearing *self, struct experiment experiment)
{
    experiment.company = COMPANY_NONE;
    experiment.gpu = proof_own_gpu(self);
    experiment.purpose = "with nothing beside it, to see whether another process caused a failure";
    return lab_run(self->lab, experiment);
}

/* The failed cases by themselves make the shortest process, so a real failure is soon known. But a
 * case that has passed in its own order may only be lacking the cases before it. */
void contention_pass_alone(struct hearing *self)
{
    const struct trial *quick = run_alone(self, by_themselves(self, &self->suspects));
    VEC_EACH (entry, &self->suspects) {
        struct failure *failure = *entry;
        const struct trial *earlier = own_order_find(self, failure, COMPANY_ANY);
        if (proof_find_pass(self, quick, failure) ||
            (earlier && proof_find_pass(self, earlier, failure)))
            failure->rerun = own_order_ask(self, failure, COMPANY_NONE);
    }
    VEC_EACH (failure, &self->suspects)
        if ((*failure)->rerun)
            (*failure)->pass = proof_find_pass(self, (*failure)->rerun, *failure);
}

static struct moment moment_of(const struct trial *trial, const struct failure *failure)
{
    bool is_case = failure->suspect->index != CATALOG_NONE;
    double from = trial->started + (is_case ? failure->sighting->started : 0);
    return (struct moment){trial->origin, from,
                           from + (is_case ? failure->sighting->seconds : trial->seconds)};
}

static const char *message_of(const struct sighting *sighting)
{
    return str_or(sighting->outcome->message, "");
}

/* Returns how many tries it took to fail clearly more often than by chance, or 0. It sets `message`
 * to that of a failure there, and prefers the first failure's. */
static size_t try_beside(struct hearing *self, struct experiment beside, struct failure *failure,
                         const char **message)
{
    size_t failures = 0;
    size_t timings = 0;
    size_t lucky = 0; /* the last timing with which it failed */
    const struct sighting *again = NULL;
    double seconds = 0;
    beside.company = COMPANY_NEIGHBOURS;
    beside.gpu = proof_own_gpu(self);
    beside.moment = moment_of(self->trial, failure);
    beside.purpose = "beside the cases that ran when it failed";
    for (size_t tries = 1;; tries++) {
        beside.attempt = tries;
        beside.timing = again || (lucky && tries % 2 == 0) ? lucky : ++timings;
        beside.need = tries <= FEWEST_TRIES || failures > 0 ? NEED_TO_FINISH : NEED_BUDGET;
        const struct trial *trial = lab_run(self->lab, beside);
        again = proof_find_failure(self, trial, failure);
        lucky = again ? beside.timing : lucky;
        if (again && !str_equal(*message, message_of(failure->sighting)))
            *message = message_of(again);
        failures += again != NULL;
        seconds += trial->seconds;
        /* Two failures in 4 tries will do, three in 13, and four in 40. */
        if (failures >= 2 && (double)tries <= pow(3, (double)failures) / 2)
            return tries;
        size_t most = seconds < QUICK_SECONDS * (double)(failures + 1) ? MOST_TRIES : FEWEST_TRIES;
        if (!trial->is_over || trial->is_refused || tries >= most << failures)
            return 0;
    }
}

static bool fails_only_beside(struct hearing *self, struct failure *failure, const char **message)
{
    struct experiment subject = by_themselves(self, &(failure_list){&failure, 1, 1});
    if (!proof_find_pass(self, run_alone(self, subject), failure))
        subject = proof_up_to(self, failure, ROLE_PROBE);
    size_t tries = try_beside(self, subject, failure, message);
    subject.need = NEED_TO_FINISH;
    /* With this many passes, a case that fails at random seldom gets through. */
    for (subject.attempt = 0; subject.attempt + 2 < 2 * tries; subject.attempt++)
        if (!proof_find_pass(self, run_alone(self, subject), failure))
            return false;
    return tries > 0;
}

/* One failure that comes back counts for all that have the message with which it came back. */
void contention_fail_again(struct hearing *self)
{
    struct inquiry *inquiry = self->inquiry;
    size_t misses = 0;
    VEC_EACH (failure, &self->suspects) {
        if (map_get(&inquiry->clashes, message_of((*failure)->sighting)) ||
            misses == MOST_FRUITLESS)
            continue;
        const char *message = "";
        (*failure)->has_failed_again = fails_only_beside(self, *failure, &message);
        if ((*failure)->has_failed_again)
            map_intern(inquiry->arena, &inquiry->clashes, message);
        else
            misses++;
    }
    VEC_EACH (failure, &self->suspects)
        (*failure)->has_failed_again |=
            map_get(&inquiry->clashes, message_of((*failure)->sighting)) != NULL;
}
