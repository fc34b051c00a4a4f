#include "inquiry/crash.h"

#include "inquiry/proof.h"

/* Beyond twice the time of the first process. The crash may not come, and the case may hang. */
static const double SPARE_SECONDS = 10;
/* Without the cases before it, a case may crash elsewhere. They run too if they take less than
 * this. */
static const double QUICK_SECONDS = 3;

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
    experiment.lets_crash = failure->sighting->outcome->was_caught;
    experiment.gpu = proof_own_gpu(self);
    experiment.time_limit = 2 * self->trial->seconds + SPARE_SECONDS;
    const struct trial *trial = lab_run(self->lab, experiment);
    return find_stacks(index == CATALOG_NONE ? &trial->own : &trial->cases, index);
}

void crash_seek_stacks(struct hearing *self, const struct failure *failure)
{
    struct suspect *suspect = failure->suspect;
    /* The rerun may have been the untraced one, of a crash that was caught when it happened. */
    const struct sighting *first = suspect->failures.items[0]->sighting;
    if (first->status == STATUS_CRASHED && !suspect->stacks)
        suspect->stacks = first->outcome->stacks;
    if (!self->inquiry->policy->seeks_stacks || suspect->stacks ||
        failure->sighting->status != STATUS_CRASHED || failure->sighting->outcome->stacks ||
        !(self->trial->has_crashed || failure->sighting->outcome->was_caught))
        return;
    struct experiment as_it_ran = proof_up_to(self, failure, ROLE_PROBE);
    bool follows_others = !proof_needs_whole_process(self, failure) && failure->position > 0;
    bool is_quick =
        !follows_others || self->trial->seconds - failure->sighting->seconds < QUICK_SECONDS;
    const struct stacks *stacks = is_quick ? trace(self, failure, as_it_ran) : NULL;
    bool is_alone = !stacks && follows_others;
    if (is_alone)
        stacks =
            trace(self, failure,
                  trial_with_cases(self->trial, (index_list){&suspect->index, 1, 1}, ROLE_PROBE));
    if (!stacks && !is_quick) {
        is_alone = false;
        stacks = trace(self, failure, as_it_ran);
    }
    if (self->lab->is_blocked)
        return;
    suspect->stacks = stacks;
    suspect->was_traced_alone = stacks && is_alone;
    self->inquiry->lacks_stacks |= !stacks && (!self->lab->met_refusal || self->lab->met_budget);
}
