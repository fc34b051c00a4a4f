#include "job/intake.h"

#include "format/filter.h"
#include "format/glob.h"
#include "job/failures_first.h"
#include "job/lending.h"
#include "job/reusing.h"
#include "job/unlisted.h"
#include "schedule/queue.h"

#define LOST_SUITE_REASON "not run, because its suite's set-up never ended"

/* Whether nothing could excuse the last of a running process's failures. */
static bool will_stand(const struct batch_run *run)
{
    struct program_run *self = program_run_of(run->program);
    const sighting_list *others = &run->trial.cases;
    size_t earlier = run->suspicions.count - 1;
    if (run->foreseen < earlier || (earlier > 0 && self->policy.seeks_victims) ||
        VEC_LAST(&run->suspicions)->order != others->count + run->suspicions.count)
        return false;
    struct arena scratch = {0};
    struct trial so_far = run->trial;
    size_t next = 0;
    so_far.cases = (sighting_list){0};
    VEC_EACH (failure, &run->suspicions) {
        while (so_far.cases.count + 1 < failure->order && next < others->count)
            VEC_PUSH(&scratch, &so_far.cases, others->items[next++]);
        VEC_PUSH(&scratch, &so_far.cases, *failure);
    }
    bool stands = inquiry_will_stand(self->inquiry, &so_far);
    arena_free(&scratch);
    return stands;
}

/* Under --fail-fast and --max-fail, a failure that will stand counts at once. */
static void suspect(struct batch_run *run, size_t index, const struct outcome *outcome)
{
    struct program_run *self = program_run_of(run->program);
    struct sighting sighting = batch_run_sight(run, index, outcome, NULL);
    if (sighting.is_known || sighting.lacks_memory ||
        (run->suspicions.count > 0 && VEC_LAST(&run->suspicions)->index == index))
        return;
    const struct outcome kept = outcome_copy(run->arena, outcome);
    sighting.outcome = arena_copy(run->arena, &kept, sizeof kept);
    VEC_PUSH(run->arena, &run->suspicions, sighting);
    self->suspicions++;
    if (will_stand(run)) {
        run->foreseen++;
        run_foresee_failure(self->ledger.run);
    }
}

/* What real ctest runs has been told by execute/ctest_watch.c, while there was still time. */
static void tell_gpu(const struct batch_run *run, const struct sighting *sighting)
{
    double from = run->trial.started + sighting->started;
    if (plan_is_behind_ctest(run->roster->plan))
        return;
    gpu_health_see(&run->roster->plan->pool.workspace->gpus, run->trial.gpu,
                   (struct gpu_event){sighting->status, sighting->has_gpu_hang,
                                      !run->batch.trial && !sighting->is_known, from,
                                      from + sighting->seconds});
}

static bool take_early(struct batch_run *run, size_t index, const struct outcome *outcome)
{
    struct program_run *self = program_run_of(run->program);
    bool is_new = run->batch.asked.is_whole || index >= run->known_cases;
    if (outcome->is_disabled) {
        if (is_new)
            program_run_settle(self, index, outcome);
        return true;
    }
    if (failures_first_is_open(self))
        return false;
    if (is_new)
        program_run_select(self, index);
    if (outcome->provisional ? !inquiry_awaits(self->inquiry, index)
                             : !inquiry_take_early(self->inquiry, index, outcome->status))
        return outcome->provisional;
    if (outcome->status == STATUS_PASSED)
        tell_gpu(run, &(struct sighting){.started = (float)(outcome->started - run->trial.started),
                                         .status = STATUS_PASSED});
    program_run_report(
        self, (struct finding){index, NULL, outcome, outcome->order > 0 ? &run->origin : NULL,
                               .culprit = CATALOG_NONE, .is_provisional = outcome->provisional,
                               .is_first = !outcome->provisional});
    if (outcome->provisional && self->policy.is_urgent)
        suspect(run, index, outcome);
    return true;
}

/* A ctest test of one case loses nothing by having one result, as long as its end shows. */
static void note_opacity(struct program_run *self, const struct evidence *evidence)
{
    const struct conclusion *conclusion = evidence->conclusion;
    if (!conclusion || (evidence->is_one_case_test && !conclusion->hides_end) || self->was_opaque)
        return;
    struct notes *notes = &self->ledger.run->totals->notes;
    const char *name = self->roster.program->name;
    self->was_opaque = conclusion->is_opaque;
    /* It may have failed before its `main`, which says nothing of what that does. */
    bool may_not_start = !conclusion->hides_end && !conclusion->failed &&
                         !roster_is_listed(&self->roster) && evidence->end.kind != END_SUCCESS;
    if (conclusion->is_out_of_reach && (conclusion->began || !may_not_start))
        notes_add(notes, NOTE_OUT_OF_REACH, name);
    else if (conclusion->is_opaque && !may_not_start)
        notes_add(notes,
                  conclusion->hides_end                       ? NOTE_UNSEEN_END
                  : roster_has_refused_listing(&self->roster) ? NOTE_NO_LIST
                                                              : NOTE_OWN_REPORTER,
                  name);
    if (conclusion->is_opaque || !conclusion->itemised || !conclusion->completed ||
        !conclusion->has_unseen_cases || program_is_judged_whole(self->roster.program))
        return;
    self->was_opaque = !plan_is_behind_ctest(self->roster.plan);
    if (self->was_opaque)
        notes_add(notes, NOTE_HIDDEN_PASSES, name);
    else if (self->roster.processes == 1 && self->roster.plan->mode == MODE_AS_WRITTEN)
        notes_add(notes, NOTE_UNNAMED_PASSES, name);
}

/* A case that nobody asked for counts if it is new, and in a first run also if it fails. */
static void select_unasked(struct program_run *self, const struct batch_run *run)
{
    VEC_EACH (sighting, &run->trial.cases)
        if (run->batch.asked.is_whole || sighting->index >= run->known_cases ||
            (!run->batch.trial && status_is_failure(sighting->status)))
            program_run_select(self, sighting->index);
}

static index_list find_unreached(const struct program_run *self, const struct batch_run *run)
{
    index_list cases = {0};
    VEC_EACH (index, &run->batch.asked.cases)
        if (!batch_run_has_seen(run, *index) && inquiry_awaits(self->inquiry, *index))
            VEC_PUSH(run->arena, &cases, *index);
    return cases;
}

static void add_unrun(struct batch_run *run, size_t index, enum status status, const char *message)
{
    const struct outcome outcome = {.status = status, .message = message};
    VEC_PUSH(run->arena, &run->trial.cases,
             (struct sighting){index, arena_copy(run->arena, &outcome, sizeof outcome),
                               .status = (uint8_t)status});
}

/* Marks the cases that another process would lose in the same way. */
static void add_lost_cases(struct batch_run *run, const index_list *unreached,
                           const struct conclusion *conclusion)
{
    struct catalog *catalog = &run->roster->catalog;
    const char *fatal = conclusion->open.name;
    size_t last = run->trial.cases.count > 0 ? VEC_LAST(&run->trial.cases)->index : CATALOG_NONE;
    bool came_along = fatal && last != CATALOG_NONE &&
                      (!(run->marks.items[last] & MARK_ASKED) || catalog_has_twin(catalog, last));
    bool has_died_in_case =
        last != CATALOG_NONE && status_is_failure(VEC_LAST(&run->trial.cases)->status);
    VEC_EACH (index, unreached) {
        const char *name = roster_name(run->roster, *index);
        if (conclusion->lost_suite && str_starts(name, conclusion->lost_suite))
            add_unrun(run, *index, STATUS_NOT_RUN, LOST_SUITE_REASON);
        else if (has_died_in_case && catalog_needs(catalog, *index, last))
            add_unrun(run, *index, STATUS_NOT_RUN, "it depends on a case that ends the process");
        else if (came_along && glob_match(filter_pattern_for(run->arena, name), fatal))
            add_unrun(run, *index, STATUS_NOT_RUN,
                      "no filter tells it from a case that ends the process");
    }
}

static void forget(struct program_run *self, size_t index)
{
    if (index < self->workload.cases.count && self->workload.cases.items[index].is_queued)
        queue_remove(&self->workload, index);
    inquiry_forget_case(self->inquiry, index);
    self->roster.selected--;
}

static void note_instability(struct program_run *self, const struct batch_run *run)
{
    const struct event_sink *sink = self->ledger.run->sink;
    const char *name = self->roster.program->name;
    bool was_whole = run->ran_unrequested && (run->batch.asked.cases.count == run->known_cases ||
                                              run->trial.cases.count >= run->known_cases);
    bool is_sharded = self->roster.selection->is_divided;
    self->is_unstable = true;
    self->policy.arrangement = ARRANGEMENT_UNKNOWN;
    self->policy.seeks_victims = false;
    for (size_t i = 0; i < self->workload.cases.count; i++)
        if (self->workload.cases.items[i].is_queued && !batch_run_has_seen(run, i))
            forget(self, i);
    self->changes_cases |= !is_sharded;
    if (is_sharded)
        event_notice(sink, VERDICT_INCOMPLETE, "%s cannot be sharded: " UNSTABLE_ADVICE, name);
    if (!is_sharded && !was_whole)
        self->remainder = REMAINDER_ALL;
}

/* A process that reached its end must have run what it was asked to, no less and no more. */
static void compare_with_request(struct program_run *self, struct batch_run *run,
                                 const struct conclusion *conclusion)
{
    const struct program *program = self->roster.program;
    const index_list unreached = find_unreached(self, run);
    enum reach reach = run->trial.reach;
    bool differs = (run->ran_unrequested || unreached.count > 0) && conclusion->outside.count == 0;
    if (reach == REACH_END && differs && !run->batch.trial && !self->has_run_whole &&
        !self->is_unstable && program->kind != PROGRAM_DISCOVERED)
        note_instability(self, run);
    self->roster.catalog.may_ignore_filter &= reach != REACH_END;
    if (reach == REACH_DIED && !self->is_unstable)
        add_lost_cases(run, &unreached, conclusion);
    VEC_EACH (index, &unreached) {
        if (self->is_unstable && (reach == REACH_END || reach == REACH_DIED))
            forget(self, *index);
        else if (reach == REACH_END && program->is_made_from_sources)
            add_unrun(run, *index, STATUS_SKIPPED, JUDGE_ABSENT_REASON);
    }
}

static void note_remainder(struct program_run *self, const struct batch_run *run,
                           const struct evidence *evidence)
{
    const struct program *program = self->roster.program;
    const struct conclusion *conclusion = evidence->conclusion;
    const struct trial *trial = &run->trial;
    bool has_died = conclusion && conclusion->began &&
                    (trial->reach == REACH_DIED || trial->reach == REACH_UNSEEN);
    bool was_cancelled = program->framework && evidence->end.kind == END_CANCELLED;
    self->has_run_whole = true;
    if ((program->kind == PROGRAM_DISCOVERED && program->globs.count == 0) ||
        !(has_died || was_cancelled || trial->is_refused || trial->was_interrupted))
        return;
    self->remainder = REMAINDER_POSSIBLE;
    self->has_remainder_begun = !trial->is_refused;
    self->lost_prefix = has_died ? str_copy(&self->roster.arena, conclusion->lost_suite) : NULL;
    self->lost_reason = LOST_SUITE_REASON;
    if (has_died && conclusion->phase && !conclusion->lost_suite && trial->cases.count == 0) {
        self->lost_prefix = "";
        self->lost_reason = "its process ended before it";
    }
}

static void take(struct batch_run *run, const struct evidence *evidence,
                 const struct judgement *judgement)
{
    struct program_run *self = program_run_of(run->program);
    const struct experiment *asked = &run->batch.asked;
    self->suspicions -= run->suspicions.count;
    self->roster.plan->pool.workspace->foreseen_failures -= run->foreseen;
    self->has_started |= evidence->end.kind != END_NOT_STARTED &&
                         !(evidence->ctest && evidence->ctest->cause == CTEST_NOT_STARTED);
    if (unlisted_hold(self, &run->trial, evidence) ||
        (failures_first_is_open(self) && !failures_first_take(self, &run->trial)))
        return;
    self->experiments -= run->batch.trial != NULL;
    self->workload.first_runs -= run->batch.trial == NULL;
    note_opacity(self, evidence);
    if (self->roster.processes == 1 && evidence->seed > 0)
        self->roster.seed = evidence->seed;
    if (asked->role != ROLE_PROBE) {
        select_unasked(self, run);
        run_report_regex_failure(self->ledger.run, judgement->regex_failure, run->origin.log);
    }
    if (asked->role <= ROLE_SECOND && asked->is_whole)
        note_remainder(self, run, evidence);
    if (asked->role <= ROLE_SECOND && evidence->conclusion && !run->trial.is_void)
        compare_with_request(self, run, evidence->conclusion);
    VEC_EACH (sighting, &run->trial.cases)
        tell_gpu(run, sighting);
    VEC_EACH (own, &run->trial.own)
        tell_gpu(run, own);
    if (!run->batch.trial)
        lending_take_trial(self, &run->trial);
    reusing_take_process(self, run, evidence, judgement);
    inquiry_observe(self->inquiry, run->batch.trial, &run->trial);
    program_run_follow(self);
}

const struct batch_sink intake_sink = {.take_early = take_early, .take = take};
