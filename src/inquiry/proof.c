#include "inquiry/proof.h"

bool proof_needs_whole_process(const struct hearing *self, const struct failure *failure)
{
    return failure->suspect->index == CATALOG_NONE || self->inquiry->policy->keeps_together ||
           self->trial->hit_limit;
}

static size_t unless_retired(const struct hearing *self, size_t gpu)
{
    return self->inquiry->gpus->of[gpu].retirement ? GPU_UNPLACED : gpu;
}

size_t proof_own_gpu(const struct hearing *self)
{
    return unless_retired(self, self->trial->gpu);
}

struct experiment proof_up_to(const struct hearing *self, const struct failure *failure,
                              enum role role)
{
    const struct trial *trial = self->trial;
    if (proof_needs_whole_process(self, failure))
        return trial_again(trial, role);
    return trial_with_cases(trial, trial_cases(self->scratch, trial, failure->position + 1), role);
}

/* In the command's own process, the later cases have to see what the case really does. */
struct experiment proof_in_its_place(const struct hearing *self)
{
    struct experiment experiment =
        self->question->own_order == SIZE_MAX && trial_is_complete(self->trial)
            ? trial_again(self->trial, ROLE_PROOF)
            : proof_up_to(self, *VEC_LAST(&self->suspects), ROLE_PROOF);
    experiment.need = NEED_ALWAYS;
    experiment.attempt = self->trial->asked.attempt;
    experiment.is_own_order = self->trial->asked.is_own_order;
    return experiment;
}

/* A process that was judged as a whole has one sighting, which speaks for each of its cases. One
 * that could not have the GPU that it asked for says nothing. */
static const struct sighting *find_sighting(const struct trial *trial, size_t index)
{
    static const struct sighting no_failure = {.index = CATALOG_NONE, .status = STATUS_PASSED};
    if (trial->asked.gpu != GPU_UNPLACED && trial->gpu != trial->asked.gpu &&
        !trial->asked.is_moved)
        return NULL;
    if (index != CATALOG_NONE && (trial->reach != REACH_WHOLE || trial->own.count == 0))
        return trial_find(trial, index);
    VEC_EACH (own, &trial->own)
        if (sighting_is_bad(own))
            return own;
    /* A case's failure may be hiding the program's. */
    if (!trial_is_complete(trial) || sightings_have_bad(&trial->cases) ||
        (trial->asked.is_own_order && trial_find_failed_case(trial)))
        return NULL;
    return trial->own.count > 0 ? trial->own.items : &no_failure;
}

const struct sighting *proof_find_pass(struct hearing *self, const struct trial *trial,
                                       const struct failure *failure)
{
    const struct sighting *sighting =
        find_sighting(lab_read(self->lab, trial), failure->suspect->index);
    return sighting && !sighting_is_bad(sighting) && !sighting->lacks_memory &&
                   sighting->status != STATUS_NOT_RUN
               ? sighting
               : NULL;
}

/* The process that took the place of one which died on a bad GPU, or NULL. */
static const struct trial *find_replacement(struct hearing *self, const struct trial *rerun,
                                            const struct failure *failure)
{
    const sighting_list *last = rerun->own.count > 0 ? &rerun->own : &rerun->cases;
    const struct failure *fatal = last->count > 0 ? VEC_LAST(last)->failure : NULL;
    if (rerun->gpu == GPU_UNPLACED || !fatal || find_sighting(rerun, failure->suspect->index))
        return NULL;
    self->lab->is_blocked |= fatal->ruling == RULING_OPEN && fatal->number > failure->number;
    return fatal->ruling == RULING_EXCUSED && fatal->cause == CAUSE_DEVICE ? fatal->rerun : NULL;
}

/* Only a later failure is waited for, so no two can wait for each other. */
void proof_read_rerun(struct hearing *self, struct failure *failure)
{
    const struct trial *replacement = find_replacement(self, failure->rerun, failure);
    const struct trial *rerun = failure->rerun = replacement ? replacement : failure->rerun;
    failure->pass = proof_find_pass(self, rerun, failure);
    const struct sighting *sighting = find_sighting(rerun, failure->suspect->index);
    const struct failure *again = sighting ? sighting->failure : NULL;
    if (failure->pass || !again || again->number <= failure->number)
        return;
    self->lab->is_blocked |= again->ruling == RULING_OPEN;
    if (again->ruling == RULING_EXCUSED) {
        failure->rests_on = again;
        failure->rerun = again->rerun;
        failure->pass = again->pass;
    }
}

const struct sighting *proof_find_failure(struct hearing *self, const struct trial *trial,
                                          const struct failure *failure)
{
    const struct sighting *sighting =
        find_sighting(lab_read(self->lab, trial), failure->suspect->index);
    /* A lack of memory in a rerun is no return of some other failure. */
    return sighting_is_bad(sighting) && sighting->lacks_memory <= failure->sighting->lacks_memory
               ? sighting
               : NULL;
}

void proof_replay(struct hearing *self)
{
    struct experiment experiment = proof_up_to(self, *VEC_LAST(&self->suspects), ROLE_PROBE);
    /* Otherwise a clash with another replay would look like the failure coming back. */
    experiment.company = COMPANY_OTHER_PROGRAMS;
    experiment.need = NEED_TO_FINISH;
    experiment.purpose = "as before, to see whether a failure comes back";
    const struct trial *replay = NULL;
    VEC_EACH (failure, &self->suspects) {
        experiment.gpu = unless_retired(self, (*failure)->rerun->gpu);
        if (!replay || replay->asked.gpu != experiment.gpu)
            replay = lab_ask(self->lab, experiment);
        (*failure)->has_failed_again = proof_find_failure(self, replay, *failure);
    }
}

trial_list proof_in_halves(struct lab *lab, struct arena *arena, const struct trial *trial,
                           const index_list *cases, enum need need)
{
    size_t half = cases->count / 2;
    const index_list halves[] = {{cases->items, half, 0},
                                 {cases->items + half, cases->count - half, 0}};
    trial_list trials = {0};
    for (size_t i = half == 0; i < COUNT_OF(halves); i++) {
        struct experiment experiment = trial_with_cases(trial, halves[i], ROLE_SECOND);
        experiment.need = need;
        experiment.purpose = "in halves, to find the case that ends or fails its process";
        VEC_PUSH(arena, &trials, lab_ask(lab, experiment));
    }
    return trials;
}
