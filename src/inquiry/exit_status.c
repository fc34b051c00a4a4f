#include "inquiry/exit_status.h"

void exit_status_take(struct inquiry *self, const struct trial *trial)
{
    if (!trial_is_clean(trial)) {
        self->has_failed_case |= trial->asked.role != ROLE_PROBE && trial_find_failed_case(trial);
        self->has_unnamed_passes |=
            trial->asked.role != ROLE_PROBE && trial->asked.is_whole && trial_hides_passes(trial);
        if (trial->asked.role != ROLE_PROBE && (trial->cases.count > 0 || trial->was_interrupted))
            VEC_PUSH(self->arena, &self->unchecked, trial);
        return;
    }
    self->has_clean_process = true;
    VEC_EACH (sighting, &trial->cases)
        self->cases.items[sighting->index].is_vouched_for |= sighting->status != STATUS_NOT_RUN;
    VEC_EACH (index, &trial->asked.cases)
        self->cases.items[*index].is_vouched_for |= trial->reach == REACH_WHOLE;
}

static void ask(struct inquiry *self, const struct trial *trial, struct experiment check)
{
    const struct sighting *failed = trial_find_failed_case(trial);
    check.need = NEED_ALWAYS;
    check.without = failed ? self->cases.items[failed->index].name : NULL;
    /* Cases that are known to clash would only do so again. */
    check.company = self->clashes.count > 0 ? COMPANY_NONE : COMPANY_ANY;
    const struct trial *asked = lab_ask(&self->lab, check);
    VEC_PUSH(self->arena, &self->checks, asked);
}

/* The cases that a first run did not reach have been resumed, unless rtest interrupted it. */
static void check(struct inquiry *self, struct arena *scratch, const struct trial *trial)
{
    bool is_resumed = trial->asked.role == ROLE_FIRST && !trial->was_interrupted;
    const index_list all = is_resumed || trial->asked.is_whole
                               ? trial_cases(scratch, trial, trial->cases.count)
                               : trial->asked.cases;
    index_list cases = {0};
    bool is_needed = false;
    VEC_EACH (index, &all) {
        const struct case_state *state = &self->cases.items[*index];
        const struct sighting *sighting = trial_find(trial, *index);
        if (state->progress == CASE_UNWANTED || state->progress == CASE_ENDED ||
            (sighting && status_is_failure(sighting->status)))
            continue;
        VEC_PUSH(scratch, &cases, *index);
        is_needed |= !state->is_vouched_for;
    }
    if (trial->was_interrupted && trial->asked.is_whole)
        ask(self, trial, trial_again(trial, ROLE_SECOND));
    else if (is_needed)
        ask(self, trial, trial_with_cases(trial, cases, ROLE_SECOND));
}

static bool was_excused_as(const struct case_state *state, enum flaky_cause cause)
{
    if (state->suspect)
        VEC_EACH (failure, &state->suspect->failures)
            if ((*failure)->cause == cause)
                return true;
    return false;
}

/* An excused crash has cut the command's one process in two. Without that case, or on a sound GPU,
 * they would be one, and a case before the crash could fail a case after it. Returns whether it
 * asked for that. */
static bool check_across_crashes(struct inquiry *self, struct arena *scratch)
{
    if (self->policy->arrangement != ARRANGEMENT_KEPT || !self->has_resumed ||
        self->checks.count > 0 || self->unchecked.count == 0)
        return false;
    index_list cases = {0};
    bool is_needed = false;
    VEC_EACH (state, &self->cases) {
        if ((state->progress != CASE_PASSED && state->progress != CASE_SKIPPED) ||
            was_excused_as(state, CAUSE_RETRY))
            continue;
        VEC_PUSH(scratch, &cases, (size_t)(state - self->cases.items));
        is_needed |= !state->is_vouched_for || was_excused_as(state, CAUSE_DEVICE);
    }
    const struct trial *first = self->unchecked.items[0];
    if (is_needed)
        ask(self, first, trial_with_cases(first, cases, ROLE_SECOND));
    return is_needed;
}

void exit_status_check(struct inquiry *self)
{
    struct arena scratch = {0};
    lab_begin(&self->lab);
    bool covers_first_runs = check_across_crashes(self, &scratch);
    VEC_EACH (trial, &self->unchecked)
        if (!covers_first_runs || (*trial)->asked.role != ROLE_FIRST)
            check(self, &scratch, *trial);
    /* If every case has failed, the program still has to exit with status 0 without any. */
    if (self->unchecked.count > 0 && self->lab.open == 0 && self->has_failed_case &&
        !self->has_clean_process && self->policy->can_run_nothing)
        ask(self, self->unchecked.items[0],
            trial_with_cases(self->unchecked.items[0], (index_list){0}, ROLE_SECOND));
    self->unchecked.count = 0;
    arena_free(&scratch);
}

const char *exit_status_doubt(const struct inquiry *self)
{
    if (self->is_red || !self->has_failed_case || self->lab.closed)
        return NULL;
    if (self->has_unnamed_passes)
        return "its output does not name the cases that passed";
    bool is_in_doubt = !self->has_clean_process;
    VEC_EACH (state, &self->cases)
        is_in_doubt |= state->progress == CASE_PASSED && !state->is_vouched_for;
    if (!is_in_doubt)
        return NULL;
    VEC_EACH (trial, &self->checks)
        if ((*trial)->reach == REACH_STOPPED)
            return (*trial)->reason;
    return self->checks.count > 0 ? "it did not run the cases that it was asked for"
                                  : "its framework cannot be asked to run no case";
}
