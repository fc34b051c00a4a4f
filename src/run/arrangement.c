#include "run/arrangement.h"

#include "base/path.h"
#include "run/batch_request.h"
#include "run/own_order.h"
#include "run/queue.h"
#include "run/recovery.h"
#include "run/retry.h"

enum stage {
    STAGE_OWN_ORDER, /* it waits for that */
    STAGE_TRACING,
    STAGE_REPLAY,
    STAGE_OVER,
};

struct suspect {
    size_t index; /* of its case; CATALOG_NONE for a failure outside the cases */
    struct failed_attempts *attempts;
    enum stage stage;
    bool has_come_back;
    struct outcome own_outcome; /* in the command's own order */
    size_t open_traces;
    bool is_traced;
};

static bool is_joined(const struct program_run *program)
{
    return program->program->kind == PROGRAM_DISCOVERED;
}

static const char *name_of(const struct program_run *program, size_t index)
{
    return program->catalog.cases.items[index].name;
}

/* A run that is to stop at its first failure cannot wait for the experiments. */
static bool may_have_caused(const struct batch_run *self)
{
    const struct program_run *program = self->program;
    const struct plan *plan = &program->run->plan;
    bool is_arranged =
        is_joined(program)
            ? program->split != SPLIT_PROCESS &&
                  program->program->discovered.count + program->program->globs.count > 1
            : program->split == SPLIT_CASE || program->split == SPLIT_SUITE;
    return is_arranged && plan->mode == MODE_CASES && self->batch.kind != BATCH_WHOLE &&
           !self->hit_process_limit && !program->resume.is_unstable && !plan->options->fail_fast &&
           !plan->command.ctest.stop_on_failure && plan->options->seed == 0;
}

static index_list up_to(struct arena *arena, const index_list *cases, size_t last)
{
    index_list front = {0};
    VEC_EACH (index, cases)
        if (*index <= last)
            VEC_PUSH(arena, &front, *index);
    return front;
}

static void hold(struct program_run *program, size_t index, struct failed_attempts *attempts)
{
    struct suspect *suspect = ARENA_NEW(&program->arena, struct suspect);
    *suspect = (struct suspect){index, attempts,
                                .has_come_back = attempts->earlier.count > attempts->starved};
    VEC_PUSH(&program->arena, &program->arrangement.suspects, suspect);
    program->arrangement.open++;
}

bool arrangement_holds_case(struct batch_run *self, size_t index)
{
    struct program_run *program = self->program;
    struct failed_attempts *attempts = program->records.items[index].failures;
    if (!may_have_caused(self) || retry_is_known_failure(program, index) ||
        own_order_was_kept(program, index))
        return false;
    hold(program, index, attempts);
    struct outcome shown = attempts->last;
    shown.provisional = true;
    program_run_report_case(program, index, &shown, &attempts->origin);
    return true;
}

bool arrangement_holds_own(struct batch_run *self, const struct judgement *judgement,
                           const struct outcome *failure)
{
    struct program_run *program = self->program;
    size_t asked = self->batch.cases.count;
    bool is_part = is_joined(program) ? asked > 1
                                      : asked < own_order_position(program, CATALOG_NONE) &&
                                            !failure->sanitizer_report;
    if (!may_have_caused(self) || !is_part || !status_is_failure(failure->status) ||
        judgement->reach != REACH_END || run_excuses(program->run, program->program, failure))
        return false;
    /* The cases that a failed set-up cost have their results. */
    VEC_EACH (outcome, &judgement->outcomes)
        if (outcome->status == STATUS_NOT_RUN)
            return false;
    VEC_EACH (entry, &program->arrangement.suspects) {
        struct suspect *other = *entry;
        if (!is_joined(program) && other->index == CATALOG_NONE &&
            str_equal(other->attempts->last.message, failure->message)) {
            other->has_come_back = true;
            return true;
        }
    }
    struct failed_attempts *attempts =
        program_run_add_attempt(program, NULL, failure, &self->origin);
    attempts->process = index_list_copy(&program->arena, &self->batch.cases);
    hold(program, CATALOG_NONE, attempts);
    return true;
}

static void close_suspect(struct program_run *program, struct suspect *suspect)
{
    suspect->stage = STAGE_OVER;
    program->arrangement.open--;
}

/* `remark` may be NULL. */
static void let_stand(struct program_run *program, struct suspect *suspect, const char *remark)
{
    struct failed_attempts *attempts = suspect->attempts;
    close_suspect(program, suspect);
    if (remark)
        attempts->last.message =
            str_concat(&program->arena, str_or(attempts->last.message, ""), "\n", remark);
    if (suspect->index == CATALOG_NONE)
        program_run_report_own(program, &attempts->last, &attempts->origin, attempts, false);
    else
        program_run_report_failure(program, suspect->index);
}

static void excuse(struct program_run *program, struct suspect *suspect)
{
    struct failed_attempts *attempts = suspect->attempts;
    bool joined = is_joined(program);
    const char *name = path_base(program->program->launch.argv.items[0]);
    close_suspect(program, suspect);
    attempts->cause = joined ? CAUSE_JOINING : CAUSE_SPLITTING;
    attempts->explanation = suspect->own_outcome.message =
        str_format(&program->arena,
                   "failed twice when rtest %s, and not in the command's own order; <program "
                   "name=\"%s\" split=\"%s\"/> avoids that. It was: %s",
                   joined ? "joined tests in one process" : "split its program", name,
                   joined ? "process" : "none", str_or(attempts->last.message, "a failure"));
    if (suspect->index == CATALOG_NONE)
        program_run_report_own(program, &suspect->own_outcome, &attempts->origin, attempts, false);
    else
        program_run_report_case(program, suspect->index, &suspect->own_outcome, &attempts->origin);
}

static void pass_own_order(struct program_run *program, struct suspect *suspect,
                           const struct outcome *outcome)
{
    suspect->own_outcome = outcome_copy(&program->arena, outcome);
    suspect->own_outcome.order = 0;
    suspect->stage = STAGE_REPLAY;
    if (suspect->has_come_back)
        excuse(program, suspect);
}

void arrangement_give_up(struct program_run *program)
{
    VEC_EACH (suspect, &program->arrangement.suspects)
        if ((*suspect)->stage != STAGE_OVER)
            let_stand(program, *suspect, NULL);
    program->arrangement.traces.count = 0;
}

static void leave_unexamined(struct program_run *program)
{
    event_note(
        program->run->sink,
        "could not afford to see whether -j caused %zu failure%s of %s; run it without -j to know",
        program->arrangement.open, str_plural(program->arrangement.open), program->program->name);
    arrangement_give_up(program);
}

static void add_traces(struct program_run *program, struct suspect *suspect,
                       const index_list *cases)
{
    size_t half = cases->count / 2;
    const index_list halves[] = {{cases->items + half, cases->count - half, 0},
                                 {cases->items, half, 0}};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        VEC_PUSH(&program->arena, &program->arrangement.traces,
                 (struct batch){BATCH_TRACE, halves[i], .suspect = suspect});
    suspect->stage = STAGE_TRACING;
    suspect->open_traces += COUNT_OF(halves);
}

/* Whether one experiment serves both. */
static bool go_together(const struct program_run *program, const struct suspect *a,
                        const struct suspect *b)
{
    if (a->stage != b->stage)
        return false;
    return a == b ||
           (a->stage == STAGE_REPLAY ? a->attempts->process.items == b->attempts->process.items
                                     : !is_joined(program));
}

static bool is_served(const struct program_run *program, const struct suspect *suspect)
{
    VEC_EACH (batch, &program->batches)
        if (batch->kind != BATCH_TRACE && go_together(program, batch->suspect, suspect))
            return true;
    return false;
}

static void add_experiment(struct program_run *program, struct suspect *suspect)
{
    size_t last = suspect->index;
    VEC_EACH (other, &program->arrangement.suspects)
        last = go_together(program, suspect, *other) ? MAX(last, (*other)->index) : last;
    bool is_replay = suspect->stage == STAGE_REPLAY;
    const struct batch batch = {is_replay ? BATCH_REPLAY : BATCH_OWN_ORDER,
                                is_replay
                                    ? up_to(&program->arena, &suspect->attempts->process, last)
                                    : own_order_up_to(program, last),
                                .suspect = suspect};
    /* A replay is no longer than a batch, and without it the run in the own order was for nothing.
     */
    double seconds =
        is_replay ? 0
                  : queue_seconds_of(program, &batch.cases, MAX(timing_mean(&program->timing), 0));
    if (!recovery_can_afford_experiments(program, seconds) ||
        !batch_request_fits(program, &batch)) {
        leave_unexamined(program);
        return;
    }
    program_run_add_batch(program, batch);
    event_notice(program->run->sink, VERDICT_PASSED,
                 "running %zu case%s of %s again %s, to see whether %s caused a failure",
                 batch.cases.count, str_plural(batch.cases.count), program->program->name,
                 is_replay ? "as they were batched" : "in the command's own order",
                 is_joined(program) ? "joining" : "splitting");
}

void arrangement_advance(struct program_run *program)
{
    size_t workers = program->run->plan.pool.workers;
    batch_list *traces = &program->arrangement.traces;
    /* A program in which nothing works has no need of them. */
    if (program->is_red && !program->has_passed)
        arrangement_give_up(program);
    else if (!recovery_can_afford_experiments(program, 0))
        leave_unexamined(program);
    VEC_EACH (entry, &program->arrangement.suspects) {
        struct suspect *suspect = *entry;
        if (suspect->stage == STAGE_OWN_ORDER && suspect->index == CATALOG_NONE &&
            is_joined(program)) {
            event_notice(program->run->sink, VERDICT_PASSED,
                         "running tests of %s again, to find the one that fails outside its case",
                         program->program->name);
            add_traces(program, suspect, &suspect->attempts->process);
        }
        if ((suspect->stage == STAGE_OWN_ORDER || suspect->stage == STAGE_REPLAY) &&
            program->batches.count < workers && !is_served(program, suspect))
            add_experiment(program, suspect);
    }
    while (traces->count > 0 && program->batches.count < workers)
        program_run_add_batch(program, traces->items[--traces->count]);
}

/* What one experiment showed. */
struct findings {
    struct map by_name;            /* each case's worst outcome */
    const struct outcome *first;   /* failure of a case */
    const struct outcome *outside; /* failure outside the cases */
    bool is_clean;                 /* it reached its end without any failure */
};

static struct findings read_findings(struct arena *arena, const struct judgement *judgement)
{
    struct findings found = {0};
    VEC_EACH (outcome, &judgement->outcomes) {
        bool failed = status_is_failure(outcome->status);
        if (outcome->name && (failed || !map_get(&found.by_name, outcome->name)))
            map_put(arena, &found.by_name, outcome->name, outcome);
        if (failed && outcome->name && (!found.first || outcome->order < found.first->order))
            found.first = outcome;
        found.outside = failed && !outcome->name && !found.outside ? outcome : found.outside;
    }
    found.is_clean = judgement->reach == REACH_END && !found.first && !found.outside;
    return found;
}

/* In the command's own order, the first failure of a case that had passed is one that the command
 * has, and that the batches hid. */
static void report_new_failure(struct batch_run *self, const struct outcome *failure)
{
    struct program_run *program = self->program;
    size_t index = !failure                ? CATALOG_NONE
                   : failure->position > 0 ? failure->position - 1
                                           : catalog_find(&program->catalog, failure->name);
    if (index != CATALOG_NONE && program->records.items[index].state == CASE_DONE &&
        !status_is_failure(program->records.items[index].status)) {
        program_run_hold_failure(program, index, failure, &self->origin);
        program_run_report_failure(program, index);
    }
}

static void conclude_trace(struct batch_run *self, const struct findings *found)
{
    struct program_run *program = self->program;
    struct suspect *suspect = self->batch.suspect;
    bool is_single = self->batch.cases.count == 1;
    if (is_single && found->first) {
        suspect->is_traced |=
            program->records.items[self->batch.cases.items[0]].told_by > 0 &&
            !status_is_failure(program->records.items[self->batch.cases.items[0]].status);
        report_new_failure(self, found->first);
    }
    if (suspect->stage != STAGE_TRACING)
        return;
    suspect->open_traces--;
    if (!found->is_clean && !is_single)
        add_traces(program, suspect, &self->batch.cases);
    else if (!found->is_clean && (found->outside || !found->first))
        let_stand(program, suspect,
                  str_concat(self->arena, "It also does so for ",
                             name_of(program, self->batch.cases.items[0]), " alone."));
    else if (suspect->open_traces == 0 && suspect->is_traced)
        close_suspect(program, suspect);
    else if (suspect->open_traces == 0)
        pass_own_order(program, suspect, &(struct outcome){.status = STATUS_PASSED});
}

static void conclude_for(struct batch_run *self, struct suspect *suspect,
                         const struct findings *found)
{
    struct program_run *program = self->program;
    const struct outcome pass = {.status = STATUS_PASSED};
    const struct outcome *outcome = suspect->index != CATALOG_NONE
                                        ? map_get(&found->by_name, name_of(program, suspect->index))
                                    : found->is_clean ? &pass
                                                      : found->outside;
    bool failed = outcome && status_is_failure(outcome->status);
    if (self->batch.kind == BATCH_REPLAY && failed)
        excuse(program, suspect);
    else if (self->batch.kind == BATCH_REPLAY)
        let_stand(program, suspect,
                  "It did not fail again, in the command's own order or in its batch, so nothing "
                  "shows that -j caused it.");
    else if (outcome && (outcome->status == STATUS_PASSED || outcome->status == STATUS_SKIPPED))
        pass_own_order(program, suspect, outcome);
    else
        let_stand(program, suspect, NULL);
}

void arrangement_conclude(struct batch_run *self, const struct judgement *judgement, double seconds)
{
    struct program_run *program = self->program;
    const struct findings found = read_findings(self->arena, judgement);
    program->recovery.wasted_seconds += seconds;
    if (self->batch.kind == BATCH_TRACE) {
        conclude_trace(self, &found);
        return;
    }
    const struct suspect asked = *self->batch.suspect;
    VEC_EACH (suspect, &program->arrangement.suspects)
        if (asked.stage != STAGE_OVER &&
            (*suspect == self->batch.suspect || go_together(program, &asked, *suspect)))
            conclude_for(self, *suspect, &found);
    if (self->batch.kind == BATCH_OWN_ORDER)
        report_new_failure(self, found.first);
}
