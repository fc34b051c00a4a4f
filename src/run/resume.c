#include "run/resume.h"

#include "format/filter.h"
#include "format/glob.h"
#include "run/queue.h"
#include "run/recall.h"

#define LOST_SUITE_REASON "not run, because its suite's set-up never ended"
#define ENDED_BEFORE_REASON "its process ended before it"
#define CANNOT_RESUME "the remaining cases cannot be resumed: "

/* Behind real ctest, under its rules, and after the time that its own command allows, a test is one
 * process. It gets another only if its death is excused, since nothing else would then show the
 * other cases. */
static bool may_resume(const struct program_run *program)
{
    const struct plan *plan = &program->run->plan;
    bool is_limited = plan->mode == MODE_AS_WRITTEN && program->resume.has_timed_out;
    return !program->is_red || (!plan_is_behind_ctest(plan) && !is_limited &&
                                !program_is_judged_whole(program->program));
}

static bool is_stopped(const struct program_run *program)
{
    return pool_is_stopped(&program->run->plan.pool);
}

static index_list find_unreached(const struct batch_run *self)
{
    index_list cases = {0};
    VEC_EACH (index, &self->batch.cases) {
        const struct case_record *record = &self->program->records.items[*index];
        if (record->state == CASE_CLAIMED && record->told_by != self->serial)
            VEC_PUSH(self->arena, &cases, *index);
    }
    return cases;
}

bool resume_bisects(const struct batch_run *self, const struct judgement *judgement)
{
    enum batch_kind kind = self->batch.kind;
    const struct program_run *program = self->program;
    /* A console that names only failures says nothing of the cases between them. */
    size_t named = judgement->outcomes.count - 1;
    return judgement->reach == REACH_UNSEEN && kind != BATCH_CHECK && kind != BATCH_CONFIRM &&
           !program_is_judged_whole(program->program) && !is_stopped(program) &&
           (named == 0 || program->program->framework->needs_listing) &&
           find_unreached(self).count > named;
}

static void halve(struct program_run *program, struct batch batch)
{
    const index_list cases = batch.cases;
    size_t half = cases.count / 2;
    batch.cases = (index_list){cases.items + half, cases.count - half, 0};
    program_run_add_batch(program, batch);
    batch.cases = (index_list){cases.items, half, 0};
    if (half > 0)
        program_run_add_batch(program, batch);
}

bool resume_may_be_skipped(const struct batch_run *self)
{
    const struct program *program = self->program->program;
    return program->kind == PROGRAM_DISCOVERED && self->batch.cases.count > 1 &&
           (program->test->skip_code >= 0 || program->test->skip_patterns.count > 0);
}

void resume_in_halves(struct batch_run *self)
{
    struct program_run *program = self->program;
    if (!program->resume.has_sought_skip)
        event_notice(program->run->sink, VERDICT_PASSED,
                     "running tests of %s again, to find those that ctest's properties skip",
                     program->program->name);
    program->resume.has_sought_skip = true;
    halve(program, self->batch);
}

static void bisect(struct program_run *program, const index_list *cases,
                   const struct outcome *death)
{
    struct outcome *unplaced = &program->resume.unplaced_death;
    *unplaced = outcome_copy(&program->arena, death);
    unplaced->message =
        str_format(&program->arena, "%s, and no case could be found to blame", death->message);
    halve(program, (struct batch){.cases = *cases});
}

static void give_up_all(struct program_run *program, const index_list *cases, const char *reason)
{
    VEC_EACH (index, cases)
        program_run_give_up_case(program, *index, reason);
}

/* Another result stands for them, or a whole run will. What has failed before still counts. */
static void forget_all(struct program_run *program, const index_list *cases)
{
    VEC_EACH (index, cases) {
        if (program->records.items[*index].failures)
            program_run_give_up_case(program, *index, NULL);
        else
            program_run_forget_case(program, *index);
    }
}

/* A case that the process was not asked for and that ended it, or NULL. */
static const char *find_fatal_unrequested(const struct batch_run *self,
                                          const struct conclusion *conclusion)
{
    VEC_EACH (told, &self->told)
        if (str_equal(self->program->catalog.cases.items[*told].name, conclusion->open.name))
            return NULL;
    return conclusion->open.name;
}

/* Gives up the cases that another process would lose in the same way, and passes on the rest. */
static void resume_batch(struct batch_run *self, const index_list *unreached,
                         const struct conclusion *conclusion)
{
    struct program_run *program = self->program;
    const char *fatal = find_fatal_unrequested(self, conclusion);
    index_list rest = {0};
    program->resume.deaths++;
    VEC_EACH (index, unreached) {
        const char *name = program->catalog.cases.items[*index].name;
        if (conclusion->lost_suite && str_starts(name, conclusion->lost_suite))
            program_run_give_up_case(program, *index, LOST_SUITE_REASON);
        else if (fatal && glob_match(filter_pattern_for(self->arena, name), fatal))
            program_run_give_up_case(program, *index,
                                     "no filter tells it from a case that ends the process");
        else
            VEC_PUSH(self->arena, &rest, *index);
    }
    if (rest.count == 0 || is_stopped(program))
        return;
    if (rest.count == self->batch.cases.count || !may_resume(program))
        give_up_all(program, &rest, ENDED_BEFORE_REASON);
    else if (program->resume.is_unstable)
        forget_all(program, &rest);
    else if (self->batch.kind == BATCH_FIRST && self->batch.retries == 0)
        queue_return(program, &rest);
    else
        program_run_add_batch(program, (struct batch){self->batch.kind, .cases = rest,
                                                      .retries = self->batch.retries});
}

static void resume_whole_run(struct batch_run *self, const struct conclusion *conclusion)
{
    struct program_run *program = self->program;
    bool has_progress = self->told.count > 0 || conclusion->lost_suite || conclusion->open.name;
    if (!conclusion->began)
        return;
    if (program->selection->listing.catalog.narrowing == NARROWING_NONE && self->serial == 1) {
        resume_from_listing(program);
        return;
    }
    if (program->selection->listing.state != LISTING_PENDING) {
        program_run_give_up_rest(program, program->resume.is_unstable
                                              ? CANNOT_RESUME UNSTABLE_ADVICE
                                              : CANNOT_RESUME "it cannot list them");
        return;
    }
    program->resume.follow_up = FOLLOW_UP_LIST;
    program->resume.lost_prefix = str_copy(&program->arena, conclusion->lost_suite);
    program->resume.lost_reason = LOST_SUITE_REASON;
    if (!has_progress && conclusion->phase) {
        program->resume.lost_prefix = "";
        program->resume.lost_reason = ENDED_BEFORE_REASON;
    }
}

static void note_instability(struct batch_run *self)
{
    struct program_run *program = self->program;
    const struct run *run = program->run;
    bool was_whole = self->batch.cases.count == self->known_cases && self->ran_unrequested;
    bool is_sharded = program->selection->is_divided;
    program->resume.is_unstable = true;
    for (size_t i = 0; i < program->records.count; i++)
        if (program->records.items[i].state == CASE_WAITING)
            program_run_forget_case(program, i);
    if (is_sharded)
        event_notice(run->sink, VERDICT_INCOMPLETE, "%s cannot be sharded: " UNSTABLE_ADVICE,
                     program->program->name);
    else
        event_warning(run->sink, "%s is run whole: " UNSTABLE_ADVICE, program->program->name);
    if (!is_sharded && !was_whole)
        program->resume.follow_up = FOLLOW_UP_RUN_WHOLE;
}

static void skip_all(struct program_run *program, const index_list *cases, const char *reason)
{
    VEC_EACH (index, cases) {
        if (program->records.items[*index].failures)
            program_run_report_failure(program, *index);
        else
            program_run_report_case(program, *index,
                                    &(struct outcome){.status = STATUS_SKIPPED, .message = reason},
                                    NULL);
    }
}

/* A process that reached its end must have run what it was asked to, no less and no more. */
static void compare_with_request(struct batch_run *self, const index_list *unreached,
                                 const struct judgement *judgement,
                                 const struct conclusion *conclusion)
{
    struct program_run *program = self->program;
    bool differs =
        (self->ran_unrequested || unreached->count > 0) && conclusion->outside.count == 0;
    if (batch_is_first(&self->batch) && differs && program->program->kind != PROGRAM_DISCOVERED &&
        !program->resume.has_run_whole && !program->resume.is_unstable)
        note_instability(self);
    if (program->resume.is_unstable)
        forget_all(program, unreached);
    else if (program->program->kind == PROGRAM_DISCOVERED && program->program->is_made_from_sources)
        skip_all(program, unreached, JUDGE_ABSENT_REASON);
    else
        give_up_all(program, unreached, judgement->reason);
}

void resume_unreached(struct batch_run *self, const struct judgement *judgement,
                      const struct evidence *evidence)
{
    struct program_run *program = self->program;
    const index_list unreached = find_unreached(self);
    bool has_unknown_cases =
        self->batch.kind == BATCH_WHOLE &&
        (program->program->kind != PROGRAM_DISCOVERED || program->program->globs.count > 0);
    program->resume.has_timed_out |= self->hit_process_limit;
    program->resume.has_run_whole |= self->batch.kind == BATCH_WHOLE;
    const struct outcome *whole = judgement->outcomes.items;
    if (judgement->reach == REACH_WHOLE && whole->status == STATUS_SKIPPED && evidence->asked > 0) {
        skip_all(program, &unreached, whole->message);
    } else if (judgement->reach == REACH_WHOLE || !program->program->framework) {
        forget_all(program, &unreached);
    } else if (judgement->reach == REACH_OPTED_OUT) {
        program->resume.unplaced_death = (struct outcome){0};
        skip_all(program, &unreached, judgement->reason);
    } else if (judgement->reach == REACH_END) {
        compare_with_request(self, &unreached, judgement, evidence->conclusion);
    } else if (judgement->reach == REACH_STOPPED) {
        give_up_all(program, &unreached, judgement->reason);
        if (has_unknown_cases && evidence->end.kind == END_CANCELLED)
            program->resume.follow_up = FOLLOW_UP_LIST;
    } else if (self->is_bisected) {
        bisect(program, &unreached, VEC_LAST(&judgement->outcomes));
    } else if (has_unknown_cases) {
        resume_whole_run(self, evidence->conclusion);
    } else {
        if (self->failures.count > 0)
            program->resume.unplaced_death = (struct outcome){0};
        resume_batch(self, &unreached, evidence->conclusion);
    }
}

/* For each case of the listing, whether a process has told of it. NULL if it lacks such a case. */
static const bool *match_listing(struct arena *arena, const struct catalog *told,
                                 struct catalog *listed)
{
    bool *is_told = ARENA_ARRAY(arena, bool, listed->cases.count + 1);
    VEC_EACH (test_case, &told->cases) {
        size_t at = catalog_find(listed, test_case->name);
        while (at != CATALOG_NONE && is_told[at])
            at = catalog_next_twin(listed, at);
        if (at == CATALOG_NONE)
            return NULL;
        is_told[at] = true;
    }
    return is_told;
}

/* Returns whether the case is to run. */
static bool add_listed_case(struct program_run *program, struct test_case test_case, enum step step)
{
    const char *lost = program->resume.lost_prefix;
    size_t index = program_run_add_case(program, test_case);
    program->selected -= !step_is_selected(step);
    if (step == STEP_DISABLED)
        program_run_report_disabled(program, index);
    else if (step == STEP_NONE && lost && str_starts(test_case.name, lost))
        program_run_give_up_case(program, index, program->resume.lost_reason);
    else if (step == STEP_NONE &&
             (!may_resume(program) || !catalog_is_divisible(&program->selection->listing.catalog)))
        program_run_give_up_case(program, index, ENDED_BEFORE_REASON);
    else
        return step == STEP_NONE;
    return false;
}

void resume_from_listing(struct program_run *program)
{
    struct selection *selection = program->selection;
    struct listing *listing = &selection->listing;
    struct arena *arena = &program->arena;
    const bool *is_told = listing->state == LISTING_DONE
                              ? match_listing(arena, &program->catalog, &listing->catalog)
                              : NULL;
    if (!is_told) {
        program_run_give_up_rest(
            program,
            str_concat(arena, CANNOT_RESUME, str_or(listing->fault.message, UNSTABLE_ADVICE), ""));
        return;
    }
    select_cases(&program->run->plan.selector, selection);
    program->catalog.narrowing = listing->catalog.narrowing;
    program->catalog.has_own_main = listing->catalog.has_own_main;
    index_list chosen = {0};
    for (size_t i = 0; i < listing->catalog.cases.count; i++)
        if (!is_told[i] &&
            add_listed_case(program, listing->catalog.cases.items[i], selection->decisions[i].step))
            VEC_PUSH(arena, &chosen, program->records.count - 1);
    recall_cases(program, &chosen);
    queue_fill(program, &chosen);
    if (chosen.count > 0)
        event_notice(program->run->sink, VERDICT_PASSED, "resuming %s with %zu case%s left",
                     program->program->name, chosen.count, str_plural(chosen.count));
}
