#include "job/resume.h"

#include "discover/cases.h"
#include "os/clock.h"
#include "schedule/estimates.h"
#include "schedule/queue.h"

#define CANNOT_RESUME "the remaining cases cannot be resumed: "

/* For all listings of a job that has been stopped, since CI soon follows SIGTERM with SIGKILL. */
static const double LAST_LISTING_SECONDS = 2;

bool resume_needs_listing(const struct program_run *self)
{
    return self->has_remainder_begun && self->roster.selection->listing.state == LISTING_PENDING;
}

/* Whether the listing has each case that a process has reported. */
static bool agrees_with_listing(const struct roster *roster)
{
    VEC_EACH (position, &roster->listed_at)
        if (*position == CATALOG_NONE)
            return false;
    return true;
}

/* Why a selected case is not to run after all, or NULL. */
static const char *find_obstacle(const struct program_run *self, const char *name)
{
    if (self->lost_prefix && str_starts(name, self->lost_prefix))
        return self->lost_reason;
    return self->unrun_reason || catalog_is_divisible(&self->roster.selection->listing.catalog)
               ? self->unrun_reason
               : "its process ended before it";
}

static void take_listed_cases(struct program_run *self)
{
    struct roster *roster = &self->roster;
    const struct catalog *listed = &roster->selection->listing.catalog;
    index_list chosen = {0};
    bool *is_reported = ARENA_ARRAY(&roster->arena, bool, listed->cases.count + 1);
    VEC_EACH (position, &roster->listed_at)
        is_reported[*position] = true;
    select_cases(&roster->plan->selector, roster->selection);
    for (size_t i = 0; i < listed->cases.count; i++) {
        if (is_reported[i])
            continue;
        size_t index = catalog_add(&roster->catalog, listed->cases.items[i]);
        VEC_PUSH(&roster->arena, &roster->listed_at, i);
        enum step step = roster->selection->decisions[i].step;
        const char *obstacle = find_obstacle(self, listed->cases.items[i].name);
        if (step == STEP_DISABLED) {
            program_run_settle_disabled(self, index);
        } else if (step == STEP_NONE && obstacle) {
            program_run_settle(self, index,
                               &(struct outcome){.status = STATUS_NOT_RUN, .message = obstacle});
        } else if (step == STEP_NONE) {
            program_run_select(self, index);
            VEC_PUSH(&roster->arena, &chosen, index);
        }
    }
    estimates_load_cases(&self->workload, &chosen);
    queue_fill(&self->workload, &chosen);
    if (chosen.count > 0)
        event_notice(self->ledger.run->sink, VERDICT_PASSED, "resuming %s with %zu case%s left",
                     roster->program->name, chosen.count, str_plural(chosen.count));
}

static void give_up(struct program_run *self)
{
    struct arena *arena = &self->roster.arena;
    const struct listing *listing = &self->roster.selection->listing;
    if (!self->has_remainder_begun)
        program_run_give_up_rest(self, self->unrun_reason);
    else if (listing->state == LISTING_PENDING)
        program_run_give_up_rest(
            self, str_concat(arena, "its remaining cases did not run: ", self->unrun_reason, ""));
    else
        program_run_give_up_rest(
            self, str_concat(arena, CANNOT_RESUME,
                             listing->state == LISTING_DONE
                                 ? UNSTABLE_ADVICE
                                 : str_or(listing->fault.message, "it cannot list them"),
                             ""));
}

void resume_remainder(struct program_run *self)
{
    const struct listing *listing = &self->roster.selection->listing;
    bool is_usable = self->has_remainder_begun && listing->state == LISTING_DONE &&
                     (!self->is_unstable || (listing->catalog.narrowing == NARROWING_NONE &&
                                             self->roster.processes == 1));
    if (is_usable)
        roster_match_listing(&self->roster);
    bool is_sure = self->remainder != REMAINDER_IF_ANY;
    self->remainder = REMAINDER_NONE;
    if (is_usable && agrees_with_listing(&self->roster))
        take_listed_cases(self);
    else if (is_sure || is_usable)
        give_up(self);
}

void resume_after_stop(struct program_run *self, const char *reason)
{
    struct plan *plan = self->roster.plan;
    struct workspace *workspace = plan->pool.workspace;
    if (workspace->last_deadline == 0)
        workspace->last_deadline = clock_now() + LAST_LISTING_SECONDS;
    if (resume_needs_listing(self) && clock_now() < workspace->last_deadline) {
        struct pool pool =
            pool_create(plan->arena, workspace, workspace->last_deadline - clock_now());
        pool.run = plan->pool.run;
        pool.ignores_stop = true;
        discover_cases(&pool, &(selection_list){self->roster.selection, 1, 1}, &(bool){true},
                       &(struct limiter){.factor = 1});
    }
    self->unrun_reason = reason;
    resume_remainder(self);
}
