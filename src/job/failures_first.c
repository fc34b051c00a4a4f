#include "job/failures_first.h"

#include "command/build_stamp.h"
#include "plan/batch_request.h"
#include "schedule/packing.h"
#include "schedule/queue.h"

#define HELD_BACK_REASON                                                                           \
    "the cases after it failed in the same way without it; if they need it, leave out "            \
    "--rerun-failed"

static const struct result *failure_of(const struct roster *roster, size_t index)
{
    return rerun_failure(roster->plan->options->rerun, roster->plan->spec->name,
                         roster->program->name, roster_name(roster, index));
}

/* A new build may have mended an earlier case on which the failed one depends. */
static bool is_same_build(struct roster *roster)
{
    const struct plan *plan = roster->plan;
    const char *old = rerun_build(plan->options->rerun, plan->spec->name, roster->program->name);
    return old && str_equal(old, build_stamp_of(&roster->arena, &roster->program->launch,
                                                plan->pool.workspace->started));
}

/* A retry could pass, and then the job would need the cases that were left out. */
static bool may_leave_cases_out(const struct program_run *self)
{
    const struct roster *roster = &self->roster;
    return roster->plan->options->rerun && self->workload.split == SPLIT_NONE &&
           self->policy.retries == 0 && !self->policy.keeps_together &&
           !roster->selection->is_needed;
}

/* A crash or a timeout looks the same whatever caused it, so only a failed check can be known
 * again. */
bool failures_first_begin(struct program_run *self, const index_list *chosen)
{
    struct roster *roster = &self->roster;
    if (!may_leave_cases_out(self) || !is_same_build(roster))
        return false;
    struct experiment asked = {.ordering = batch_request_ordering(roster)};
    VEC_EACH (index, chosen) {
        const struct result *failure = failure_of(roster, *index);
        if (failure && failure->status == STATUS_FAILED && result_detail(failure)->message)
            VEC_PUSH(&roster->arena, &asked.cases, *index);
        else if (!rerun_is_only_predecessor(roster->plan->options->rerun, roster->plan->spec->name,
                                            roster->program->name, roster_name(roster, *index)))
            return false;
    }
    if (asked.cases.count == 0 || asked.cases.count == chosen->count ||
        !batch_request_fits(roster, &asked))
        return false;
    self->held_back = index_list_copy(&roster->arena, chosen);
    packing_add_first_run(&self->workload, &asked.cases);
    return true;
}

static bool fails_as_before(const struct roster *roster, const struct sighting *sighting)
{
    const struct result *failure = failure_of(roster, sighting->index);
    return failure && sighting->status == STATUS_FAILED && !sighting->is_known &&
           !sighting->lacks_memory && sighting->outcome->line == result_detail(failure)->line &&
           str_equal(sighting->outcome->message, result_detail(failure)->message);
}

static bool all_fail_as_before(const struct roster *roster, const struct trial *trial)
{
    VEC_EACH (sighting, &trial->cases)
        if (!fails_as_before(roster, sighting))
            return false;
    return trial_is_complete(trial) && !trial->is_void && trial->own.count == 0 &&
           trial->cases.count == trial->asked.cases.count;
}

bool failures_first_take(struct program_run *self, const struct trial *trial)
{
    static const struct outcome left_out = {
        .status = STATUS_NOT_RUN, .message = HELD_BACK_REASON, .planned = true};
    const index_list cases = self->held_back;
    self->held_back = (index_list){0};
    if (!all_fail_as_before(&self->roster, trial)) {
        self->workload.first_runs--;
        queue_fill(&self->workload, &cases);
        return false;
    }
    VEC_EACH (index, &cases) {
        if (failure_of(&self->roster, *index))
            continue;
        inquiry_forget_case(self->inquiry, *index);
        program_run_report(self, (struct finding){*index, .outcome = &left_out,
                                                  .culprit = CATALOG_NONE, .is_first = true});
    }
    return true;
}
