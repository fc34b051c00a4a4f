#include "inquiry/steps.h"

#include "judge/own_code.h"

const char *steps_key(const struct trial *trial, const struct sighting *sighting)
{
    bool is_all = trial->reach == REACH_WHOLE && trial->own.count + trial->cases.count == 1;
    return is_all ? NULL : str_or(sighting->outcome->message, "");
}

static const struct outcome *keep(struct inquiry *self, struct outcome outcome)
{
    return arena_copy(&self->step_arena, &outcome, sizeof outcome);
}

static void add(struct inquiry *self, struct finding finding)
{
    enum status status = finding.outcome->status;
    bool is_result = finding.index != CATALOG_NONE && !finding.is_provisional;
    finding.is_first = is_result && self->cases.items[finding.index].progress == CASE_AWAITED;
    if (is_result)
        self->cases.items[finding.index].progress = status == STATUS_PASSED    ? CASE_PASSED
                                                    : status == STATUS_SKIPPED ? CASE_SKIPPED
                                                                               : CASE_ENDED;
    VEC_PUSH(&self->step_arena, &self->steps,
             (struct inquiry_step){INQUIRY_REPORT, .finding = finding});
}

void steps_report(struct inquiry *self, size_t index, const char *key,
                  const struct outcome *outcome, const struct origin *origin)
{
    add(self, (struct finding){index, key, outcome, origin, .culprit = CATALOG_NONE});
}

/* A pass or a skip for lack of memory has tested nothing. */
static const struct outcome *as_it_stands(struct inquiry *self, const struct failure *failure)
{
    struct outcome outcome = *failure->sighting->outcome;
    if (status_is_failure(outcome.status) || !failure->sighting->lacks_memory)
        return failure->sighting->outcome;
    outcome.status = STATUS_NOT_RUN;
    outcome.message = "it lacked GPU memory beside other workers, and did not run again";
    return keep(self, outcome);
}

void steps_report_provisional(struct inquiry *self, const struct failure *failure)
{
    add(self, (struct finding){failure->suspect->index, failure->suspect->key,
                               as_it_stands(self, failure), failure->trial->origin,
                               .culprit = CATALOG_NONE, .is_provisional = true});
}

static void add_try(struct inquiry *self, struct finding *finding, const struct outcome *outcome,
                    const struct origin *origin)
{
    VEC_PUSH(&self->step_arena, &finding->earlier, (struct failed_try){outcome, origin});
}

/* A victim's failure in a fresh process is its own, so that says more than the first. */
static void add_tries(struct inquiry *self, struct finding *finding, const struct failure *failure)
{
    const struct sighting *sighting = failure->sighting;
    const struct sighting *again = failure->rerun && failure->rerun->asked.role == ROLE_PROBE
                                       ? trial_find(failure->rerun, sighting->index)
                                       : NULL;
    finding->lacked_memory |= sighting->lacks_memory;
    if (failure->ruling != RULING_KNOWN && sighting->status != STATUS_PASSED)
        add_try(self, finding, sighting->outcome, failure->trial->origin);
    if (again && sighting_is_bad(again))
        add_try(self, finding, again->outcome, failure->rerun->origin);
}

static void describe_standing(struct inquiry *self, struct finding *finding,
                              const struct failure *standing)
{
    while (finding->earlier.count > 0 &&
           !status_is_failure(VEC_LAST(&finding->earlier)->outcome->status))
        finding->earlier.count--;
    const struct failed_try last =
        finding->earlier.count > 0
            ? finding->earlier.items[--finding->earlier.count]
            : (struct failed_try){as_it_stands(self, standing), standing->trial->origin};
    struct outcome outcome = *last.outcome;
    if (outcome.status == STATUS_CRASHED && !outcome.stacks)
        own_code_locate(&outcome, standing->suspect->stacks);
    finding->outcome = keep(self, outcome);
    finding->origin = last.origin;
    finding->was_traced_alone = standing->suspect->was_traced_alone;
    finding->went_away = standing->went_away;
    finding->without = standing->suspect->failures.items[0]->trial->asked.without;
}

static void describe_excused(struct inquiry *self, struct finding *finding,
                             const struct failure *excused)
{
    const struct sighting *pass = excused->pass;
    finding->outcome =
        pass->outcome
            ? pass->outcome
            : keep(self, (struct outcome){.status = pass->status, .seconds = pass->seconds});
    finding->origin = excused->rerun->origin;
    finding->cause = finding->earlier.count > 0 ? excused->cause : CAUSE_NONE;
    finding->bad_gpu = excused->trial->gpu;
}

void steps_report_suspect(struct inquiry *self, struct suspect *suspect)
{
    struct finding finding = {suspect->index, suspect->key, .culprit = suspect->culprit};
    const struct failure *first = suspect->failures.items[0];
    const struct failure *excused = NULL;
    const struct failure *known = NULL;
    VEC_EACH (entry, &suspect->failures) {
        const struct failure *failure = *entry;
        add_tries(self, &finding, failure);
        known = failure->ruling == RULING_KNOWN && !known ? failure : known;
        /* A retry is the weakest excuse, so it is named whenever one was needed. */
        if (failure->ruling == RULING_EXCUSED && (!excused || failure->cause == CAUSE_RETRY ||
                                                  excused->sighting->status == STATUS_PASSED))
            excused = failure;
    }
    if (suspect->standing) {
        describe_standing(self, &finding, suspect->standing);
    } else if (known) {
        finding.outcome = known->sighting->outcome;
        finding.origin = known->trial->origin;
    } else if (excused) {
        describe_excused(self, &finding, excused);
    } else if (first->sighting->is_unexpected) {
        finding.outcome = first->sighting->outcome;
        finding.origin = first->trial->origin;
    } else {
        return;
    }
    suspect->is_reported = true;
    add(self, finding);
}

/* A case that a failed set-up cost has a sighting that says so, and is not resumed. */
static index_list find_unreached(struct inquiry *self, const struct trial *trial)
{
    index_list cases = {0};
    VEC_EACH (index, &trial->asked.cases) {
        const struct case_state *state = &self->cases.items[*index];
        if (state->progress == CASE_AWAITED && !state->suspect &&
            !(trial->by_index && trial_find(trial, *index)))
            VEC_PUSH(&self->step_arena, &cases, *index);
    }
    return cases;
}

static void add_resumption(struct inquiry *self, index_list cases, const char *reason)
{
    VEC_PUSH(&self->step_arena, &self->steps,
             (struct inquiry_step){INQUIRY_RESUME, .cases = cases, .reason = reason});
}

bool steps_resume(struct inquiry *self, const struct trial *trial)
{
    const index_list cases = find_unreached(self, trial);
    if (self->lab.closed || (cases.count == trial->asked.cases.count && !trial->asked.is_whole))
        return false;
    if (cases.count > 0 || trial->asked.is_whole)
        add_resumption(self, cases, NULL);
    self->has_resumed |= cases.count > 0 || trial->asked.is_whole;
    return true;
}

void steps_resume_interrupted(struct inquiry *self)
{
    VEC_EACH (trial, &self->unchecked) {
        if (!(*trial)->was_interrupted)
            continue;
        const index_list cases = find_unreached(self, *trial);
        if (cases.count > 0 || (*trial)->asked.is_whole)
            add_resumption(self, cases, NULL);
    }
    self->unchecked.count = 0;
}

/* A test that is one process gets another only if its death is excused, since nothing else would
 * then show the other cases. The same goes for cases that passed unnamed beside an excused failure,
 * since their exit status has to be checked. */
static bool may_resume(const struct inquiry *self, const struct trial *trial)
{
    if (trial_hides_passes(trial))
        return !self->is_red && !trial->asked.is_whole;
    return (trial->reach == REACH_DIED || trial->reach == REACH_UNSEEN) &&
           (!self->is_red ||
            (!trial->is_to_stay_stopped &&
             (trial->hit_limit ? self->policy->resumes_late : self->policy->resumes)));
}

void steps_report_unreached(struct inquiry *self, const struct trial *trial)
{
    VEC_EACH (sighting, &trial->cases)
        if (sighting->status == STATUS_NOT_RUN && !self->cases.items[sighting->index].suspect &&
            self->cases.items[sighting->index].progress == CASE_AWAITED)
            steps_report(self, sighting->index, NULL, sighting->outcome, trial->origin);
    if (may_resume(self, trial) && steps_resume(self, trial))
        return;

    /* One result stands for the cases of a process that was judged as a whole, unless it skipped.
     */
    const struct sighting *whole = trial->reach == REACH_WHOLE ? trial->own.items : NULL;
    bool is_skip = whole && trial->own.count > 0 && whole->status == STATUS_SKIPPED &&
                   !self->policy->keeps_together;
    const struct outcome *outcome =
        keep(self,
             (struct outcome){.status = is_skip || trial->reach == REACH_OPTED_OUT ? STATUS_SKIPPED
                                                                                   : STATUS_NOT_RUN,
                              .message = is_skip ? whole->outcome->message : trial->reason});
    const index_list cases = find_unreached(self, trial);
    VEC_EACH (index, &cases) {
        if (trial->reach == REACH_WHOLE && !is_skip)
            self->cases.items[*index].progress = CASE_UNWANTED;
        else
            steps_report(self, *index, NULL, outcome, NULL);
    }
    if (trial->asked.is_whole && cases.count == 0 && !trial_is_complete(trial))
        add_resumption(self, cases, trial->reason);
}
