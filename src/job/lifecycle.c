#include "job/lifecycle.h"

#include "base/number.h"
#include "discover/cases.h"
#include "job/failures_first.h"
#include "job/resume.h"
#include "job/reusing.h"
#include "job/unlisted.h"
#include "os/path.h"
#include "plan/batch_request.h"
#include "schedule/batch_size.h"
#include "schedule/estimates.h"
#include "schedule/packing.h"
#include "schedule/queue.h"
#include "task/gpu_resources.h"

program_run_list lifecycle_create_all(struct run *run)
{
    struct plan *plan = &run->plan;
    size_t count = plan->programs.count;
    program_run_list all = {ARENA_ARRAY(plan->arena, struct program_run, count), count, count};
    for (size_t i = 0; i < count; i++)
        program_run_init(&all.items[i], run, &plan->programs.items[i]);
    VEC_EACH (self, &all) {
        struct workload *workload = &self->workload;
        workload->runs_in_turn = workload->timing.past && workload->timing.past->clashes;
        workload->split = plan_split_of(plan, self->roster.program, workload->runs_in_turn);
        workload->recalled_seconds = estimates_of_program(workload);
        self->awaited = self->roster.program->after.count;
        VEC_EACH (other, &self->roster.program->after) {
            VEC_PUSH(plan->arena, &all.items[*other].followers, self);
            all.items[*other].workload.has_followers = true;
        }
    }
    return all;
}

/* Where a program is cut into batches anyway, its known failures get their own. That saves running
 * the cases beside them a second time, to check their exit status. */
static void set_declared_apart(struct program_run *self, index_list *chosen)
{
    struct roster *roster = &self->roster;
    index_list declared = {0};
    size_t kept = 0;
    if (self->workload.split != SPLIT_CASE || roster->plan->excuses.known.rules.count == 0)
        return;
    VEC_EACH (index, chosen) {
        const struct test_case *test_case = &roster->catalog.cases.items[*index];
        if (!test_case->is_tied && plan_declares(roster->plan, roster->program, test_case))
            VEC_PUSH(&roster->arena, &declared, *index);
        else
            chosen->items[kept++] = *index;
    }
    chosen->count = kept;
    size_t workers = roster->plan->pool.workers;
    size_t size = MAX((declared.count + workers - 1) / workers, SMALL_PROGRAM_CASES);
    for (size_t first = 0; first < declared.count; first += size) {
        const index_list cases = {declared.items + first, MIN(size, declared.count - first), 0};
        packing_add_first_run(&self->workload, &cases)->is_untimed = true;
    }
}

/* Takes over the listing's cases, and queues those that run. With `instead`, each of those gets
 * that outcome and none runs. */
static void admit_cases(struct program_run *self, const struct outcome *instead)
{
    static const struct outcome stale = {.status = STATUS_NOT_RUN, .message = JUDGE_STALE_REASON};
    struct roster *roster = &self->roster;
    struct selection *selection = roster->selection;
    struct arena scratch = {0};
    if (!selection->decisions)
        select_cases(&roster->plan->selector, selection);
    roster->catalog = selection->listing.catalog;
    roster->dropped = run_count_dropped(self->ledger.run, selection);

    index_list chosen = {0};
    for (size_t i = 0; i < roster->catalog.cases.count; i++) {
        enum step step = selection->decisions[i].step;
        const struct outcome *outcome = roster->catalog.cases.items[i].is_absent ? &stale : instead;
        self->is_narrowed |= step >= STEP_OPTION && step <= STEP_SHARD;
        if (step == STEP_DISABLED) {
            program_run_settle_disabled(self, i);
        } else if (step == STEP_NONE && outcome) {
            program_run_settle(self, i, outcome);
        } else if (step == STEP_NONE) {
            program_run_select(self, i);
            VEC_PUSH(&scratch, &chosen, i);
        }
    }
    reusing_take_out(self, &chosen);
    estimates_load_cases(&self->workload, &chosen);
    set_declared_apart(self, &chosen);
    packing_set_large_apart(&self->workload, &chosen);
    if (!failures_first_begin(self, &chosen))
        queue_fill(&self->workload, &chosen);
    if (roster->selected > 0)
        selection_free_decisions(selection);
    arena_free(&scratch);
}

static void activate(struct program_run *self)
{
    program_run_begin(self);
    self->workload.stage = PROGRAM_ACTIVE;
}

/* Gives the outcome to each case that is known without a process, or else to the program. */
static void settle_unlisted(struct program_run *self, const struct outcome *outcome)
{
    const struct program *program = self->roster.program;
    struct selection *selection = self->roster.selection;
    activate(self);
    if (!select_may_run(&self->roster.plan->selector, selection)) {
        run_leave_out(self->ledger.run, selection);
    } else if (program->framework && program->kind != PROGRAM_DISCOVERED &&
               selection->listing.state != LISTING_DONE) {
        ledger_report_outcome(&self->ledger, CATALOG_NONE, outcome, NULL);
    } else {
        if (!selection->decisions)
            listing_add_known_cases(&selection->listing, program, true);
        admit_cases(self, outcome);
    }
}

void lifecycle_fail(struct program_run *self, const char *message)
{
    const struct judgement judgement =
        judge(&self->roster.arena, &(struct evidence){.end = {END_NOT_STARTED, 0, message}});
    settle_unlisted(self, &judgement.outcomes.items[0]);
}

static bool must_run_whole(struct program_run *self)
{
    const struct program *program = self->roster.program;
    struct selection *selection = self->roster.selection;
    const struct listing *listing = &selection->listing;
    bool is_discovered = program->kind == PROGRAM_DISCOVERED;
    if (listing->state == LISTING_UNAVAILABLE)
        return !is_discovered || program->globs.count > 0;
    if (is_discovered || catalog_is_divisible(&listing->catalog))
        return false;

    if (!selection->decisions)
        select_cases(&self->roster.plan->selector, selection);
    bool has_any = listing->catalog.narrowing == NARROWING_PATTERNS;
    for (size_t i = 0; i < listing->catalog.cases.count; i++)
        has_any |= selection->decisions[i].step == STEP_NONE;
    self->overrides_filter = has_any && listing->catalog.cases.count > 1;
    self->changes_cases = listing->catalog.narrowing == NARROWING_PATTERNS;
    return has_any;
}

/* By ctest's properties, by what `main` checks, or by its framework's word that nothing matches. */
static bool may_fail_without_cases(const struct roster *roster)
{
    const struct program *program = roster->program;
    return program_is_judged_whole(program) || roster->catalog.cases.count == 0 ||
           (program->test && (program->framework->needs_listing || program->request.spec) &&
            roster->selected == 0);
}

/* For a program whose listing shows what its command does not. */
static void reconsider_split(struct program_run *self)
{
    const struct catalog *listed = &self->roster.selection->listing.catalog;
    struct workload *workload = &self->workload;
    if (workload->split == SPLIT_NONE ||
        !(listed->writes_other_report ||
          (listed->has_own_workers && workload->split != SPLIT_PROCESS)))
        return;
    workload->split = SPLIT_NONE;
    self->policy.arrangement = ARRANGEMENT_KEPT;
    notes_add(&self->ledger.run->totals->notes,
              listed->has_own_workers ? NOTE_OWN_WORKERS : NOTE_OTHER_REPORT,
              self->roster.program->name);
}

static void use_first_listing(struct program_run *self)
{
    static const struct outcome unlisted = {.status = STATUS_NOT_RUN,
                                            .message = "its program could not list its cases"};
    const struct roster *roster = &self->roster;
    const struct listing *listing = &roster->selection->listing;
    reconsider_split(self);
    if (must_run_whole(self)) {
        self->is_unstable = listing->state == LISTING_DONE;
        self->policy.seeks_victims &= !self->is_unstable;
        packing_add_whole_run(&self->workload);
    } else if (listing->state == LISTING_FAILED) {
        ledger_report_outcome(&self->ledger, CATALOG_NONE, &listing->fault,
                              &(struct origin){.log = listing->log});
        admit_cases(self, &unlisted);
    } else {
        admit_cases(self, NULL);
        if (self->workload.queue.count + self->workload.first_runs + roster->dropped == 0 &&
            !self->has_reused && roster->program->framework &&
            roster->program->kind != PROGRAM_DISCOVERED && !program_is_disabled(roster->program) &&
            may_fail_without_cases(roster))
            packing_add_whole_run(&self->workload);
    }
}

void lifecycle_take_listing(struct program_run *self)
{
    const struct listing *listing = &self->roster.selection->listing;
    self->workload.timing.listing = listing->seconds;
    self->workload.stage = listing->state == LISTING_PENDING ? PROGRAM_UNLISTED : PROGRAM_ACTIVE;
    if (self->workload.stage == PROGRAM_ACTIVE &&
        (self->roster.processes == 0 || !unlisted_take_listing(self)))
        use_first_listing(self);
}

void lifecycle_start_listing(struct program_run *self)
{
    struct plan *plan = self->roster.plan;
    struct selection *selection = self->roster.selection;
    self->workload.stage = PROGRAM_LISTING;
    discover_start_listing(&plan->pool, selection,
                           packing_demand(&self->workload, selection->listing.gpu_memory),
                           &plan->limiter);
}

const char *lifecycle_obstacle(struct program_run *self, const char *failed_set_up)
{
    const struct program *program = self->roster.program;
    struct arena *arena = &self->roster.arena;
    struct error err;
    if (program_is_disabled(program))
        return NULL;
    if (failed_set_up)
        return str_format(arena, "not run, because its fixture's set-up %s failed", failed_set_up);
    const struct resource_spec *spec = &self->roster.plan->pool.resources;
    if (program->test && !gpu_resources_are_lost(&self->roster.plan->pool, program->test) &&
        !resources_suffice(spec, &program->test->resources))
        return str_format(arena, "its RESOURCE_GROUPS ask for more than %s has", spec->path);
    if (!program->fault && program->test && !ctest_test_can_start(arena, program->test, &err))
        return str_copy(arena, err.message);
    return program->fault;
}

void lifecycle_begin(struct program_run *self, const char *failed_set_up)
{
    struct selection *selection = self->roster.selection;
    const struct plan *plan = self->roster.plan;
    const char *obstacle = lifecycle_obstacle(self, failed_set_up);
    activate(self);
    if (!select_may_run(&plan->selector, selection))
        run_leave_out(self->ledger.run, selection);
    else if (obstacle)
        lifecycle_fail(self, obstacle);
    else if (reusing_begin(self))
        return;
    else if (selection->listing.state != LISTING_PENDING || discover_without_process(selection) ||
             discover_from_store(plan->pool.workspace, selection))
        lifecycle_take_listing(self);
    else if (self->workload.split == SPLIT_NONE && unlisted_can_run(self))
        unlisted_run(self);
    else
        self->workload.stage = PROGRAM_UNLISTED;
}

/* The test runs the cases that its own command selects, whatever rtest would have selected. */
struct batch lifecycle_begin_behind_ctest(struct program_run *self)
{
    struct roster *roster = &self->roster;
    const struct program *program = roster->program;
    bool is_listed =
        roster_is_listed(roster) && program->framework && program->framework->needs_listing;
    index_list cases = {0};
    activate(self);
    if (is_listed)
        roster->catalog = roster->selection->listing.catalog;
    VEC_EACH (entry, &program->discovered)
        if (!is_listed)
            catalog_add(&roster->catalog, (struct test_case){.name = entry->case_name});
    for (size_t i = 0; i < roster->catalog.cases.count; i++) {
        const struct test_case *test_case = &roster->catalog.cases.items[i];
        if (program->kind == PROGRAM_DISCOVERED ? !program_find_discovered(program, test_case->name)
                                                : test_case->choice != CHOICE_TAKEN)
            continue;
        if (test_case->disabled) {
            program_run_settle_disabled(self, i);
        } else {
            program_run_select(self, i);
            VEC_PUSH(&roster->arena, &cases, i);
        }
    }
    self->workload.first_runs++;
    return (struct batch){.asked = {cases, .is_whole = !is_listed || cases.count == 0}};
}

void lifecycle_skip(struct program_run *self)
{
    self->roster.dropped++;
    self->workload.stage = PROGRAM_DONE;
}

bool lifecycle_has_work(struct program_run *self)
{
    enum program_stage stage = self->workload.stage;
    return stage != PROGRAM_DONE && (stage != PROGRAM_ACTIVE || !program_run_follow(self));
}

void lifecycle_advance(struct program_run *self)
{
    struct workload *workload = &self->workload;
    while (!program_run_follow(self)) {
        if (unlisted_needs_listing(self) && workload->running == 0) {
            workload->stage = PROGRAM_UNLISTED;
            return;
        }
        if (self->remainder <= REMAINDER_POSSIBLE || workload->first_runs + workload->running > 0)
            return;
        if (self->remainder == REMAINDER_ALL) {
            self->remainder = REMAINDER_NONE;
            packing_add_whole_run(&self->workload);
        } else if (resume_needs_listing(self)) {
            workload->stage = PROGRAM_UNLISTED;
            return;
        } else {
            resume_remainder(self);
        }
    }
    if (workload->running == 0)
        lifecycle_finish(self, "no process was left to run it");
}

static void read_generated_spec(struct program_run *self)
{
    struct plan *plan = self->roster.plan;
    const struct ctest_test *test = self->roster.program->test;
    struct error err;
    if (test && test->generated_spec && self->ledger.has_passed && plan->mode == MODE_CASES &&
        !resource_spec_read(plan->arena, test->generated_spec, &plan->pool.resources, &err))
        ledger_report_outcome(&self->ledger, CATALOG_NONE,
                              &(struct outcome){.status = STATUS_FAILED, .message = err.message},
                              NULL);
}

/* No batch can tell that all the test's cases skipped. Where some were left out, nobody can. */
static void judge_skips(struct program_run *self)
{
    static const struct outcome failure = {.status = STATUS_FAILED,
                                           .message = "all its cases skipped, " JUDGE_SKIP_FAILS};
    const struct ledger *ledger = &self->ledger;
    if (self->roster.program->fails_by_skipping && !self->is_narrowed && ledger->has_skip &&
        !ledger->has_other && !ledger->has_failed)
        ledger_report_outcome(&self->ledger, CATALOG_NONE, &failure, NULL);
}

/* ctest's TIMEOUT holds for each batch, and so no longer for all of a test's cases together. */
static bool has_outlasted_timeout(const struct program_run *self)
{
    const struct program *program = self->roster.program;
    return program->kind == PROGRAM_TEST && program->timeout > 0 &&
           self->workload.split != SPLIT_NONE &&
           self->workload.timing.seen_seconds > program->timeout && !self->ledger.is_red;
}

static void add_notes(struct program_run *self, const struct inquiry_summary *summary)
{
    const struct roster *roster = &self->roster;
    struct notes *notes = &self->ledger.run->totals->notes;
    const char *name = roster->program->name;
    notes_read_program(notes, roster->plan, roster->program, self->ledger.has_inner_rtest);
    if (self->changes_cases || self->overrides_filter)
        notes_add(notes, self->changes_cases ? NOTE_UNSTABLE : NOTE_OWN_FILTER, name);
    if (summary->unchecked)
        run_note_unchecked(self->ledger.run, name, summary->unchecked);
    if (summary->unexamined > 0)
        notes_add(notes, NOTE_UNEXAMINED, name);
    if (summary->lacks_stacks)
        notes_add(notes, NOTE_FEW_STACKS, name);
    /* What keeps all of a program's cases from passing may well have stopped its listing too. */
    if (roster->selection->listing.state == LISTING_UNAVAILABLE && self->ledger.has_started_case &&
        self->ledger.has_passed && roster->plan->mode == MODE_CASES &&
        roster->program->kind != PROGRAM_DISCOVERED && !self->was_opaque)
        notes_add(notes, NOTE_UNLISTED, name);
    if (self->workload.runs_in_turn && plan_splits(roster->plan))
        notes_add(notes, NOTE_CLASHED, name);
    if (has_outlasted_timeout(self))
        notes_add(notes, NOTE_OUTLASTED, name);
    if (self->ledger.is_red && self->is_narrowed && roster->selection->is_divided &&
        roster->program->kind != PROGRAM_DISCOVERED && roster->program->split == SPLIT_CASE)
        notes_add(notes, NOTE_DIVIDED, name);
}

static void emit_start_cost(const struct program_run *self, bool has_clashed)
{
    struct start_cost cost = timing_start_cost(&self->workload.timing);
    cost.program = self->roster.program->name;
    cost.clashes = has_clashed || self->workload.runs_in_turn;
    if (self->workload.timing.starts > 0 || cost.clashes)
        event_emit(self->ledger.run->sink, &(struct event){EVENT_START_COST, .start_cost = cost});
}

void lifecycle_finish(struct program_run *self, const char *reason)
{
    const struct run *run = self->ledger.run;
    if (self->workload.stage < PROGRAM_ACTIVE && self->roster.processes == 0)
        settle_unlisted(self, &(struct outcome){.status = STATUS_NOT_RUN, .message = reason});
    unlisted_release(self);
    const struct inquiry_summary summary = inquiry_summarise(self->inquiry);
    inquiry_stop(self->inquiry, reason);
    program_run_follow(self);
    VEC_EACH (batch, &self->workload.batches)
        self->remainder = !batch->trial && batch->asked.is_whole ? REMAINDER_ALL : self->remainder;
    if (self->remainder == REMAINDER_ALL)
        program_run_give_up_rest(self, reason);
    else if (self->remainder >= REMAINDER_TO_LIST)
        resume_after_stop(self, reason);

    judge_skips(self);
    read_generated_spec(self);
    if (!self->is_narrowed)
        ledger_check_known_test(&self->ledger);
    reusing_finish(self);
    if (self->has_started && self->ledger.has_result)
        add_notes(self, &summary);
    emit_start_cost(self, self->clashes_with_itself && summary.has_clashed);
    self->roster.keeps_listing = run->results <= run->fixture_results;
    self->workload.stage = PROGRAM_DONE;
}
