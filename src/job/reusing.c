#include "job/reusing.h"

#include "plan/reuse.h"

bool reusing_begin(struct program_run *self)
{
    struct roster *roster = &self->roster;
    if (program_is_disabled(roster->program))
        return false;
    roster->passes =
        plan_open_passes(&roster->arena, roster->plan, roster->selection, self->workload.split);
    kept_case_list cases = {0};
    double time = roster->passes && roster->program->framework
                      ? passes_find_whole(roster->passes, &cases)
                      : 0;
    const struct outcome pass = plan_reused_pass(time);
    for (size_t i = 0; time > 0 && i < cases.count; i++) {
        const struct kept_case *kept = &cases.items[i];
        if (!kept->test_case.name)
            ledger_report_outcome(&self->ledger, CATALOG_NONE, &pass, NULL);
        else if (kept->mark == CASE_MARK_DISABLED)
            program_run_settle_disabled(self, catalog_add(&roster->catalog, kept->test_case));
        else
            program_run_settle(self, catalog_add(&roster->catalog, kept->test_case), &pass);
    }
    return time > 0;
}

bool reusing_needs_listing(const struct program_run *self)
{
    return self->roster.passes && passes_exist(self->roster.passes);
}

void reusing_take_out(struct program_run *self, index_list *chosen)
{
    const double *times = self->roster.passes ? passes_find_cases(self->roster.passes) : NULL;
    size_t left = 0;
    VEC_EACH (index, chosen) {
        if (!times || times[*index] == 0) {
            chosen->items[left++] = *index;
            continue;
        }
        const struct outcome pass = plan_reused_pass(times[*index]);
        inquiry_take_earlier_pass(self->inquiry, *index);
        program_run_report(self, (struct finding){*index, .outcome = &pass, .culprit = CATALOG_NONE,
                                                  .is_first = true});
        self->has_reused = true;
    }
    chosen->count = left;
    /* The rest then runs without cases that the command would have run before it. */
    if (self->has_reused && self->policy.arrangement == ARRANGEMENT_KEPT)
        self->policy.arrangement = ARRANGEMENT_SPLIT;
}

static bool add_sightings(const struct batch_run *run, const struct process_end *end,
                          const sighting_list *sightings, kept_case_list *out)
{
    const struct roster *roster = run->roster;
    VEC_EACH (sighting, sightings) {
        size_t index = roster->selection->listing.is_stand_in ? 0 : sighting->index;
        bool is_harmless = sighting->status == STATUS_PASSED ||
                           sighting->status == STATUS_SKIPPED ||
                           (sighting->status == STATUS_KNOWN_FAILURE && end->kind == END_SUCCESS);
        if (sighting->lacks_memory || !is_harmless)
            return false;
        VEC_PUSH(run->arena, out,
                 (struct kept_case){index == CATALOG_NONE ? (struct test_case){.name = NULL}
                                                          : roster->catalog.cases.items[index],
                                    sighting->status == STATUS_PASSED ? CASE_MARK_PASSED
                                                                      : CASE_MARK_SKIPPED});
    }
    return true;
}

void reusing_take_process(struct program_run *self, const struct batch_run *run,
                          const struct evidence *evidence, const struct judgement *judgement)
{
    const struct roster *roster = &self->roster;
    kept_case_list cases = {0};
    if (!run->footprint || !trial_is_clean(&run->trial) || judgement->regex_failure ||
        !add_sightings(run, &evidence->end, &run->trial.cases, &cases) ||
        !add_sightings(run, &evidence->end, &run->trial.own, &cases))
        return;
    /* Only the record of a program's one process is used without a listing. */
    for (size_t i = 0; roster->processes == 1 && i < self->disabled.count; i++)
        VEC_PUSH(run->arena, &cases,
                 (struct kept_case){roster->catalog.cases.items[self->disabled.items[i]],
                                    CASE_MARK_DISABLED});
    passes_add(roster->passes, run->inner_journals.count > 0 ? &reuse_inner_rtest : run->footprint,
               &cases);
}

void reusing_finish(struct program_run *self)
{
    const struct roster *roster = &self->roster;
    if (roster->passes || roster->processes > 0)
        plan_keep_passes(&self->ledger.run->totals->notes, roster->plan, roster->program,
                         roster->passes, self->ledger.is_red,
                         roster->processes == 1 && !self->has_reused);
}
