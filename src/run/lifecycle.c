#include "run/lifecycle.h"

#include "discover/cases.h"
#include "run/arrangement.h"
#include "run/batch_size.h"
#include "run/packing.h"
#include "run/queue.h"
#include "run/recall.h"
#include "run/resume.h"

static enum split choose_split(const struct plan *plan, const struct program *program)
{
    const struct ctest_test *test = program->test;
    if (plan->mode != MODE_CASES || program_is_judged_whole(program) ||
        program->request.writes_other_report)
        return SPLIT_NONE;
    if (program->split == SPLIT_PROCESS ||
        (program->kind == PROGRAM_DISCOVERED && !plan->options->jobs))
        return SPLIT_PROCESS;
    /* Batches that cannot overlap would only add starts. */
    bool can_overlap = !test || (!test->serial && test->locks.count == 0 &&
                                 test->processors * 2 <= plan->pool.workers);
    return plan_splits(plan) && can_overlap ? program->split : SPLIT_NONE;
}

program_run_list lifecycle_create_all(struct run *run)
{
    struct plan *plan = &run->plan;
    size_t count = plan->programs.count;
    program_run_list all = {ARENA_ARRAY(plan->arena, struct program_run, count), count, count};
    for (size_t i = 0; i < count; i++) {
        program_run_init(&all.items[i], run, &plan->programs.items[i]);
        all.items[i].split = choose_split(plan, all.items[i].program);
    }
    VEC_EACH (self, &all) {
        self->recalled_seconds = recall_seconds(self);
        self->awaited = self->program->after.count;
        VEC_EACH (other, &self->program->after)
            VEC_PUSH(plan->arena, &all.items[*other].followers, self);
    }
    return all;
}

/* Where a program is cut into batches anyway, its known failures get their own. That saves running
 * the cases beside them a second time, to check their exit status. */
static void set_declared_apart(struct program_run *self, index_list *chosen)
{
    const struct excuses *excuses = &self->run->plan.excuses;
    index_list declared = {0};
    size_t kept = 0;
    if (self->split != SPLIT_CASE || excuses->known.rules.count == 0)
        return;
    VEC_EACH (index, chosen) {
        const struct test_case *test_case = &self->catalog.cases.items[*index];
        bool is_declared = run_declares(self->run, self->program, test_case);
        if (is_declared) {
            self->records.items[*index].state = CASE_CLAIMED;
            VEC_PUSH(&self->arena, &declared, *index);
        } else {
            chosen->items[kept++] = *index;
        }
    }
    chosen->count = kept;
    size_t workers = self->run->plan.pool.workers;
    size_t size = MAX((declared.count + workers - 1) / workers, SMALL_PROGRAM_CASES);
    for (size_t first = 0; first < declared.count; first += size)
        program_run_add_batch(
            self, (struct batch){BATCH_DECLARED, .cases = {declared.items + first,
                                                           MIN(size, declared.count - first), 0}});
}

/* Takes over the listing's cases, reports the disabled ones and queues those that run. */
static void admit_cases(struct program_run *self)
{
    struct selection *selection = self->selection;
    struct arena scratch = {0};
    if (!selection->decisions)
        select_cases(&self->run->plan.selector, selection);
    self->catalog = selection->listing.catalog;
    program_run_add_records(self);
    self->dropped = run_count_dropped(self->run, selection);
    index_list chosen = {0};
    for (size_t i = 0; i < self->records.count; i++) {
        self->selected += step_is_selected(selection->decisions[i].step);
        self->is_narrowed |= selection->decisions[i].step >= STEP_OPTION &&
                             selection->decisions[i].step <= STEP_SHARD;
        if (selection->decisions[i].step == STEP_NONE && self->catalog.cases.items[i].is_absent)
            program_run_give_up_case(self, i, JUDGE_STALE_REASON);
        else if (selection->decisions[i].step == STEP_NONE)
            VEC_PUSH(&scratch, &chosen, i);
        else if (selection->decisions[i].step == STEP_DISABLED)
            program_run_report_disabled(self, i);
    }
    recall_cases(self, &chosen);
    set_declared_apart(self, &chosen);
    packing_set_large_apart(self, &chosen);
    queue_fill(self, &chosen);
    if (self->selected > 0)
        selection_free_decisions(selection);
    arena_free(&scratch);
}

static void report_all_open(struct program_run *self, const struct outcome *outcome)
{
    self->batches.count = 0;
    for (size_t i = 0; i < self->records.count; i++)
        if (self->records.items[i].state == CASE_WAITING ||
            self->records.items[i].state == CASE_CLAIMED)
            program_run_report_case(self, i, outcome, NULL);
}

/* Gives the outcome to each case that is known without a process, or else to the program. */
static void settle_unlisted(struct program_run *self, const struct outcome *outcome)
{
    const struct program *program = self->program;
    struct selection *selection = self->selection;
    self->state = PROGRAM_ACTIVE;
    if (!select_may_run(&self->run->plan.selector, selection)) {
        run_leave_out(self->run, selection);
    } else if (program->framework && program->kind != PROGRAM_DISCOVERED &&
               selection->listing.state != LISTING_DONE) {
        program_run_report_own(self, outcome, NULL, NULL, false);
    } else {
        if (!selection->decisions)
            listing_add_known_cases(&selection->listing, program, true);
        admit_cases(self);
        report_all_open(self, outcome);
    }
}

void lifecycle_fail(struct program_run *self, const char *message)
{
    const struct judgement judgement =
        judge(&self->arena, &(struct evidence){.end = {END_NOT_STARTED, 0, message}});
    settle_unlisted(self, &judgement.outcomes.items[0]);
}

static void run_whole(struct program_run *self)
{
    program_run_add_batch(self, (struct batch){.kind = BATCH_WHOLE});
}

static bool must_run_whole(struct program_run *self)
{
    struct selection *selection = self->selection;
    const struct listing *listing = &selection->listing;
    bool is_discovered = self->program->kind == PROGRAM_DISCOVERED;
    if (listing->state == LISTING_UNAVAILABLE)
        return !is_discovered || self->program->globs.count > 0;
    if (is_discovered || catalog_is_divisible(&listing->catalog))
        return false;
    if (!selection->decisions)
        select_cases(&self->run->plan.selector, selection);
    bool has_any = listing->catalog.narrowing == NARROWING_PATTERNS;
    for (size_t i = 0; i < listing->catalog.cases.count; i++)
        has_any |= selection->decisions[i].step == STEP_NONE;
    if (listing->catalog.narrowing == NARROWING_PATTERNS)
        event_warning(self->run->sink, "%s is run whole: " UNSTABLE_ADVICE, self->program->name);
    else if (has_any && listing->catalog.cases.count > 1)
        notes_add(&self->run->runner->notes, NOTE_OWN_FILTER, self->program->name);
    return has_any;
}

/* By ctest's properties, by what `main` checks, or by its framework's word that nothing matches. */
static bool may_fail_without_cases(const struct program_run *self)
{
    const struct program *program = self->program;
    return program_is_judged_whole(program) || self->records.count == 0 ||
           (program->test && program->framework->needs_listing && self->selected == 0);
}

static void use_first_listing(struct program_run *self)
{
    const struct program *program = self->program;
    const struct listing *listing = &self->selection->listing;
    bool is_discovered = program->kind == PROGRAM_DISCOVERED;
    if (must_run_whole(self)) {
        self->resume.is_unstable = listing->state == LISTING_DONE;
        run_whole(self);
        return;
    }
    admit_cases(self);
    if (listing->state == LISTING_FAILED) {
        program_run_report_own(self, &listing->fault, &(struct origin){.log = listing->log}, NULL,
                               false);
        report_all_open(self, &(struct outcome){.status = STATUS_NOT_RUN,
                                                .message = "its program could not list its cases"});
    } else if (self->queue.count + self->batches.count + self->dropped == 0 && program->framework &&
               !is_discovered && may_fail_without_cases(self)) {
        run_whole(self);
    }
}

void lifecycle_take_listing(struct program_run *self)
{
    const struct listing *listing = &self->selection->listing;
    self->timing.listing = listing->seconds;
    self->state = listing->state == LISTING_PENDING ? PROGRAM_UNLISTED : PROGRAM_ACTIVE;
    if (self->state == PROGRAM_UNLISTED)
        return;
    if (self->processes > 0)
        resume_from_listing(self);
    else
        use_first_listing(self);
}

void lifecycle_start_listing(struct program_run *self)
{
    struct plan *plan = &self->run->plan;
    self->state = PROGRAM_LISTING;
    discover_start_listing(&plan->pool, self->selection,
                           packing_demand(self, self->selection->listing.gpu_memory),
                           plan->options->list_timeout);
}

const char *lifecycle_obstacle(struct program_run *self, const char *failed_set_up)
{
    const struct program *program = self->program;
    struct error err;
    if (program_is_disabled(program))
        return NULL;
    if (failed_set_up)
        return str_format(&self->arena, "not run, because its fixture's set-up %s failed",
                          failed_set_up);
    const struct resource_spec *spec = &self->run->plan.pool.resources;
    if (program->test && !resources_suffice(spec, &program->test->resources))
        return str_format(&self->arena, "its RESOURCE_GROUPS ask for more than %s has", spec->path);
    if (!program->fault && program->test &&
        !ctest_test_can_start(&self->arena, program->test, &err))
        return str_copy(&self->arena, err.message);
    return program->fault;
}

void lifecycle_begin(struct program_run *self, const char *failed_set_up)
{
    struct selection *selection = self->selection;
    const struct plan *plan = &self->run->plan;
    const char *obstacle = lifecycle_obstacle(self, failed_set_up);
    self->state = PROGRAM_ACTIVE;
    if (!select_may_run(&plan->selector, selection))
        run_leave_out(self->run, selection);
    else if (obstacle)
        lifecycle_fail(self, obstacle);
    else if (selection->listing.state != LISTING_PENDING || discover_without_process(selection))
        lifecycle_take_listing(self);
    else if (plan->mode == MODE_AS_WRITTEN && !self->program->framework->needs_listing)
        run_whole(self);
    else
        self->state = PROGRAM_UNLISTED;
}

/* The cases that the test runs by itself, whatever rtest would have selected. */
static struct batch claim_listed_cases(struct program_run *self)
{
    const struct program *program = self->program;
    index_list cases = {0};
    self->catalog = self->selection->listing.catalog;
    program_run_add_records(self);
    for (size_t i = 0; i < self->records.count; i++) {
        const struct test_case *test_case = &self->catalog.cases.items[i];
        if (program->kind == PROGRAM_DISCOVERED ? !program_find_discovered(program, test_case->name)
                                                : test_case->choice != CHOICE_TAKEN)
            continue;
        self->selected++;
        self->records.items[i].state = CASE_CLAIMED;
        if (test_case->disabled)
            program_run_report_disabled(self, i);
        else
            VEC_PUSH(&self->arena, &cases, i);
    }
    return (struct batch){cases.count > 0 ? BATCH_FIRST : BATCH_WHOLE, .cases = cases};
}

struct batch lifecycle_begin_behind_ctest(struct program_run *self)
{
    struct batch batch = {.kind = BATCH_WHOLE};
    self->state = PROGRAM_ACTIVE;
    if (program_run_is_listed(self) && self->program->framework &&
        self->program->framework->needs_listing)
        return claim_listed_cases(self);
    VEC_EACH (entry, &self->program->discovered) {
        size_t index = program_run_add_case(self, (struct test_case){.name = entry->case_name});
        self->records.items[index].state = CASE_CLAIMED;
        VEC_PUSH(&self->arena, &batch.cases, index);
    }
    return batch;
}

void lifecycle_begin_for_trials(struct program_run *self)
{
    self->state = PROGRAM_ACTIVE;
    self->timing.listing = self->selection->listing.seconds;
    self->catalog = self->selection->listing.catalog;
    program_run_add_records(self);
}

void lifecycle_skip(struct program_run *self)
{
    self->dropped++;
    self->state = PROGRAM_DONE;
}

static bool is_idle(const struct program_run *self)
{
    return self->state == PROGRAM_ACTIVE &&
           self->running + self->batches.count + self->queue.count == 0;
}

/* A check only looks for a reason to be red. */
static bool has_checks(const struct program_run *self)
{
    return self->recovery.pending_checks.count > 0 && !self->is_red;
}

bool lifecycle_has_work(const struct program_run *self)
{
    return self->state != PROGRAM_DONE && (!is_idle(self) || self->resume.follow_up ||
                                           self->arrangement.open > 0 || has_checks(self));
}

void lifecycle_advance(struct program_run *self)
{
    while (is_idle(self) && !self->resume.follow_up && self->arrangement.open > 0)
        arrangement_advance(self);
    if (!is_idle(self))
        return;
    enum follow_up follow_up = self->resume.follow_up;
    self->resume.follow_up = FOLLOW_UP_NONE;
    if (follow_up == FOLLOW_UP_RUN_WHOLE) {
        run_whole(self);
    } else if (follow_up == FOLLOW_UP_LIST) {
        self->state = PROGRAM_UNLISTED;
    } else if (has_checks(self)) {
        VEC_EACH (check, &self->recovery.pending_checks)
            program_run_add_batch(self, *check);
        self->recovery.pending_checks.count = 0;
    } else {
        lifecycle_finish(self, "no process was left to run it");
    }
}

static void emit_start_cost(const struct program_run *self)
{
    struct start_cost cost = timing_start_cost(&self->timing);
    cost.program = self->program->name;
    event_emit(self->run->sink, &(struct event){EVENT_START_COST, .start_cost = cost});
}

static void read_generated_spec(struct program_run *self)
{
    struct plan *plan = &self->run->plan;
    const char *path = self->program->test ? self->program->test->generated_spec : NULL;
    struct error err;
    if (!path || !self->has_passed || plan->mode != MODE_CASES ||
        resource_spec_read(plan->arena, path, &plan->pool.resources, &err))
        return;
    program_run_report_own(self, &(struct outcome){.status = STATUS_FAILED, .message = err.message},
                           NULL, NULL, false);
}

/* An entry that names a whole test is wrong only if all of that test ran, and nothing failed. */
static void report_unexpected_pass(struct program_run *self)
{
    struct run *run = self->run;
    const struct case_names names = program_names_of(self->program, NULL);
    const struct rule *rule = excuses_find_for_test(&run->plan.excuses, &names);
    if (!rule || self->has_failed || !self->has_passed || self->is_narrowed)
        return;
    struct result result = {.place.index = PLACE_OUTSIDE + (uint32_t)self->own_messages.count};
    struct detail detail = {0};
    excuses_contradict(&self->arena, rule, &result, &detail);
    result.detail = &detail;
    run_report(run, self->program, result);
}

void lifecycle_finish(struct program_run *self, const char *reason)
{
    struct run *run = self->run;
    bool is_unlisted = self->state < PROGRAM_ACTIVE;
    if (is_unlisted && self->processes == 0)
        settle_unlisted(self, &(struct outcome){.status = STATUS_NOT_RUN, .message = reason});
    else if (is_unlisted || self->resume.follow_up)
        program_run_give_up_rest(
            self, str_format(&self->arena, "its remaining cases did not run: %s", reason));
    arrangement_give_up(self);
    VEC_EACH (batch, &self->batches)
        program_run_drop_batch(self, batch, reason);
    for (size_t i = 0; i < self->records.count; i++)
        if (self->records.items[i].state == CASE_WAITING ||
            self->records.items[i].state == CASE_CLAIMED)
            program_run_give_up_case(self, i, reason);
    if (self->resume.unplaced_death.message)
        program_run_report_own(self, &self->resume.unplaced_death, NULL, NULL, false);
    read_generated_spec(self);
    report_unexpected_pass(self);
    if (self->timing.starts > 0)
        emit_start_cost(self);
    if (self->selection->listing.state == LISTING_UNAVAILABLE && self->finished > 0 &&
        run->plan.mode == MODE_CASES && self->program->kind != PROGRAM_DISCOVERED &&
        !self->was_opaque)
        notes_add(&run->runner->notes, NOTE_UNLISTED, self->program->name);

    /* Until the run has a result, the listings are kept to say why it is empty. */
    if (run->results > run->fixture_results)
        selection_free_cases(self->selection);
    arena_free(&self->arena);
    self->state = PROGRAM_DONE;
}
