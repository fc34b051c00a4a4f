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

/* For each case of the listing, whether a process has reported it. NULL if it lacks such a case. */
static const bool *match_listing(struct arena *arena, const struct catalog *reported,
                                 struct catalog *listed)
{
    bool *is_reported = ARENA_ARRAY(arena, bool, listed->cases.count + 1);
    VEC_EACH (test_case, &reported->cases) {
        size_t at = catalog_find(listed, test_case->name);
        while (at != CATALOG_NONE && is_reported[at])
            at = catalog_next_twin(listed, at);
        if (at == CATALOG_NONE)
            return NULL;
        is_reported[at] = true;
    }
    return is_reported;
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

static void take_listed_cases(struct program_run *self, const bool *is_reported)
{
    struct roster *roster = &self->roster;
    const struct catalog *listed = &roster->selection->listing.catalog;
    index_list chosen = {0};
    select_cases(&roster->plan->selector, roster->selection);
    roster->catalog.narrowing = listed->narrowing;
    roster->catalog.has_own_main = listed->has_own_main;
    for (size_t i = 0; i < listed->cases.count; i++) {
        if (is_reported[i])
            continue;
        size_t index = catalog_add(&roster->catalog, listed->cases.items[i]);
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

void resume_remainder(struct program_run *self)
{
    struct arena *arena = &self->roster.arena;
    struct listing *listing = &self->roster.selection->listing;
    bool is_usable = self->has_remainder_begun && listing->state == LISTING_DONE &&
                     (!self->is_unstable || (listing->catalog.narrowing == NARROWING_NONE &&
                                             self->roster.processes == 1));
    const bool *is_reported =
        is_usable ? match_listing(arena, &self->roster.catalog, &listing->catalog) : NULL;
    self->remainder = REMAINDER_NONE;
    if (is_reported)
        take_listed_cases(self, is_reported);
    else if (!self->has_remainder_begun)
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
        discover_cases(&pool, &(selection_list){self->roster.selection, 1, 1}, &(bool){true}, 0);
    }
    self->unrun_reason = reason;
    resume_remainder(self);
}
