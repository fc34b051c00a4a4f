#include "inquiry/crash.h"

#include "inquiry/proof.h"

/* Beyond twice the time of the first process. The crash may not come, and the case may hang. */
static const double SPARE_SECONDS = 10;

static const struct stacks *find_stacks(const sighting_list *sightings, size_t index)
{
    VEC_EACH (sighting, sightings)
        if (sighting->index == index && sighting->status == STATUS_CRASHED)
            return sighting->outcome->stacks;
    return NULL;
}

static const struct stacks *trace(struct hearing *self, const struct failure *failure,
                                  struct experiment experiment)
{
    size_t index = failure->suspect->index;
    experiment.is_traced = experiment.expects_failures = true;
    experiment.gpu = proof_own_gpu(self);
    experiment.time_limit = 2 * self->trial->seconds + SPARE_SECONDS;
    const struct trial *trial = lab_run(self->lab, experiment);
    self->inquiry->lacks_stacks |= trial->is_unaffordable;
    return find_stacks(index == CATALOG_NONE ? &trial->own : &trial->cases, index);
}

void crash_seek_stacks(struct hearing *self, const struct failure *failure)
{
    struct suspect *suspect = failure->suspect;
    if (!self->inquiry->policy->seeks_stacks || !self->trial->has_crashed || suspect->stacks ||
        failure->sighting->status != STATUS_CRASHED || failure->sighting->outcome->stacks)
        return;
    if (!proof_needs_whole_process(self, failure))
        suspect->stacks =
            trace(self, failure,
                  trial_with_cases(self->trial, (index_list){&suspect->index, 1, 1}, ROLE_PROBE));
    if (!suspect->stacks)
        suspect->stacks = trace(self, failure, proof_up_to(self, failure, ROLE_PROBE));
}
