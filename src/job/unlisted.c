#include "job/unlisted.h"

#include "job/reusing.h"
#include "schedule/estimates.h"
#include "schedule/packing.h"

bool unlisted_can_run(struct program_run *self)
{
    struct roster *roster = &self->roster;
    const struct plan *plan = roster->plan;
    const struct program *program = roster->program;
    const struct framework *framework = program->framework;
    bool is_known = self->workload.timing.past;
    if (plan->mode == MODE_AS_WRITTEN && !framework->needs_listing)
        return roster->processes == 0;
    if (roster->processes > 0 || roster->selection->listing.stage > 0 ||
        self->workload.split == SPLIT_PROCESS || plan_selects_by_listing(plan, program) ||
        reusing_needs_listing(self))
        return false;
    /* Rounds are compared by the cases' positions, which only a listing makes the same in each. */
    if (repetition_is_asked(&plan->options->repetition))
        return false;
    /* The limit has to allow for its start-up, which only a listing or history can tell. */
    if (plan->options->limits.case_timeout > 0 && !is_known)
        return false;
    /* An application is to meet rtest's options only once. */
    if (framework->needs_listing &&
        ((framework->is_embeddable && !is_known) || program_is_judged_whole(program)))
        return false;
    return !framework->can_run_unlisted ||
           framework->can_run_unlisted(&program->launch, &roster->catalog);
}

void unlisted_run(struct program_run *self)
{
    struct workload *workload = &self->workload;
    estimates_load_program(workload);
    packing_add_whole_run(workload);
    workload->split = SPLIT_NONE;
    workload->stage = PROGRAM_ACTIVE;
    if (self->policy.arrangement == ARRANGEMENT_SPLIT)
        self->policy.arrangement = ARRANGEMENT_KEPT;
}

static bool is_unlisted(const struct program_run *self)
{
    const struct roster *roster = &self->roster;
    return roster->selection->listing.state == LISTING_PENDING && roster->program->framework &&
           !plan_is_behind_ctest(roster->plan);
}

static void seek_remainder(struct program_run *self)
{
    self->remainder = REMAINDER_IF_ANY;
    self->has_remainder_begun = true;
}

/* An option such as --abort ends a run at a failure, and nothing says that cases were left. */
static bool may_have_given_up(const struct trial *trial)
{
    if (trial->reach != REACH_END || trial->cases.count == 0)
        return false;
    enum status last = VEC_LAST(&trial->cases)->status;
    return status_is_failure(last) || last == STATUS_KNOWN_FAILURE;
}

bool unlisted_hold(struct program_run *self, const struct trial *trial,
                   const struct evidence *evidence)
{
    if (!is_unlisted(self) || !evidence->conclusion || trial->asked.role != ROLE_FIRST ||
        trial->reach == REACH_STOPPED)
        return false;
    bool has_options = self->roster.program->framework->needs_listing;
    if ((has_options && may_have_given_up(trial)) || evidence->conclusion->may_be_foreign)
        seek_remainder(self);
    if (evidence->conclusion->began || (!has_options && self->roster.plan->mode != MODE_CASES))
        return false;
    const struct trial copy = trial_copy(&self->roster.arena, trial);
    self->held = arena_copy(&self->roster.arena, &copy, sizeof copy);
    self->may_have_refused =
        has_options && (evidence->end.kind == END_SUCCESS || evidence->end.kind == END_FAILURE);
    return true;
}

bool unlisted_needs_listing(const struct program_run *self)
{
    return is_unlisted(self) && (self->held || self->experiments > 0);
}

void unlisted_release(struct program_run *self)
{
    if (!self->held)
        return;
    self->workload.first_runs--;
    inquiry_observe(self->inquiry, NULL, self->held);
    self->held = NULL;
    seek_remainder(self);
}

/* A program that can list its cases takes options, so its failure stands and its cases have yet to
 * run. One that cannot has run as well as it can, unless rtest's options were in its way. */
bool unlisted_take_listing(struct program_run *self)
{
    bool is_listed = roster_is_listed(&self->roster);
    bool is_void =
        self->held && (is_listed ? !sightings_have_bad(&self->held->own) : self->may_have_refused);
    if (is_void) {
        self->held = NULL;
        self->workload.first_runs = self->roster.processes = 0;
        return false;
    }
    if (is_listed)
        roster_match_listing(&self->roster);
    unlisted_release(self);
    return true;
}
