#include "inquiry/tracing.h"

#include "inquiry/proof.h"

enum {
    TRIES = 3 /* of each kind */
};

static bool may_come_from_outside(const struct failure *failure)
{
    return status_is_failure(failure->sighting->status) &&
           !failure->sighting->outcome->sanitizer_report;
}

bool tracing_may_be_to_blame(const struct hearing *self, const struct failure *failure)
{
    return self->trial->was_held && may_come_from_outside(failure);
}

bool tracing_watch_may_be_to_blame(const struct hearing *self, const struct failure *failure)
{
    return self->trial->was_watched && may_come_from_outside(failure);
}

/* The process as it ran, on the same GPU, so that tracing is all that differs. */
static const struct trial *run_again(struct hearing *self, enum role role, bool is_traced,
                                     size_t number)
{
    struct experiment experiment = proof_in_its_place(self);
    experiment.role = role;
    experiment.gpu = proof_own_gpu(self);
    experiment.company = self->trial->asked.company;
    experiment.is_traced = is_traced;
    experiment.attempt += number;
    experiment.purpose = "to see whether tracing caused a failure";
    return lab_run(self->lab, experiment);
}

void tracing_pass_untraced(struct hearing *self)
{
    const struct trial *rerun = run_again(self, ROLE_PROOF, false, 0);
    VEC_EACH (failure, &self->suspects) {
        (*failure)->rerun = rerun;
        (*failure)->pass = proof_find_pass(self, rerun, *failure);
    }
}

/* The tries do not take turns, so that a case which fails every other time cannot meet them. */
void tracing_fail_again(struct hearing *self)
{
    VEC_EACH (failure, &self->suspects) {
        bool holds = true;
        for (size_t i = 0; holds && i < TRIES; i++)
            holds = proof_find_failure(self, run_again(self, ROLE_PROBE, true, i), *failure);
        for (size_t i = 1; holds && i < TRIES; i++)
            holds = proof_find_pass(self, run_again(self, ROLE_PROBE, false, i), *failure);
        (*failure)->has_failed_again = holds;
    }
}
