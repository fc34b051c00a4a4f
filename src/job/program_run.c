#include "job/program_run.h"

#include "os/clock.h"
#include "reuse/passes.h"
#include "schedule/packing.h"
#include "schedule/queue.h"
#include "task/gpu_roll.h"

void program_run_init(struct program_run *self, struct run *run, struct selection *selection)
{
    const struct start_cost *past =
        history_start_cost(run->plan.options->history, selection->program->name);
    *self = (struct program_run){
        .workload = {&self->roster, .split = SPLIT_NONE, .timing = {.past = past, .past_mean = -1}},
        .roster = {.plan = &run->plan,
                   .selection = selection,
                   .program = selection->program,
                   .catalog = {.arena = &self->roster.arena, .narrowing = NARROWING_NAMES}},
        .ledger = {run, .roster = &self->roster},
    };
}

static enum arrangement arrangement_of(const struct program_run *self)
{
    const struct program *program = self->roster.program;
    const struct plan *plan = self->roster.plan;
    enum split split = self->workload.split;
    if (plan->options->seed > 0 || split == SPLIT_PROCESS || program_is_judged_whole(program))
        return ARRANGEMENT_UNKNOWN;
    if (program->kind == PROGRAM_DISCOVERED)
        return plan->mode == MODE_CASES ? ARRANGEMENT_JOINED : ARRANGEMENT_UNKNOWN;
    return split == SPLIT_NONE ? ARRANGEMENT_KEPT : ARRANGEMENT_SPLIT;
}

/* A failure that one seed causes would go away with another. */
static uint32_t choose_seed(const struct plan *plan, const struct program *program)
{
    const struct rerun *rerun = plan->options->rerun;
    uint32_t earlier = rerun ? rerun_seed(rerun, plan->spec->name, program->name) : 0;
    uint64_t drawn = hash_text((uint64_t)(clock_wall() * 1e6), program->name);
    return earlier > 0 ? earlier : (uint32_t)(drawn % UINT32_MAX) + 1;
}

/* A checker prints a stack itself, and a rerun must not replace the command's own report. */
static bool seeks_stacks(const struct roster *roster)
{
    const struct program *program = roster->program;
    return !roster->plan->pool.workspace->omits_stacks && !program->takes_options &&
           !launchers_have(&program->launchers, LAUNCHER_CHECKER) &&
           !program->request.writes_other_report;
}

void program_run_begin(struct program_run *self)
{
    const struct program *program = self->roster.program;
    const struct plan *plan = self->roster.plan;
    bool is_whole = program_is_judged_whole(program);
    bool resumes = !is_whole && !plan_is_behind_ctest(plan);
    if (self->inquiry)
        return;
    self->policy = (struct policy){
        .retries = plan_limits(plan, program, NULL).retries,
        .arrangement = arrangement_of(self),
        .keeps_together = is_whole,
        .can_run_nothing = program->framework && program->framework->can_run_nothing,
        .seeks_victims = plan->mode == MODE_CASES && !is_whole,
        .seeks_stacks = seeks_stacks(&self->roster),
        .resumes = resumes,
        .resumes_late = resumes && plan->mode == MODE_CASES,
        .may_borrow = plan->mode == MODE_CASES,
        .is_urgent = plan->options->max_failures > 0 || plan->command.ctest.stop_on_failure,
    };
    self->roster.began = clock_now();
    self->roster.seed = choose_seed(plan, program);
    self->inquiry = inquiry_create(&self->roster.arena, &self->policy,
                                   &self->ledger.run->totals->budget, &plan->pool.workspace->gpus);
}

/* Where the last selected case of the same process of the command is kept; NULL if it has no other.
 */
static size_t *last_beside(struct program_run *self, const char *name)
{
    const struct program *program = self->roster.program;
    if (program->kind != PROGRAM_DISCOVERED)
        return &self->last_case;
    const struct discovered *test =
        program->globs.count > 0 ? program_find_discovered(program, name) : NULL;
    return test && test->is_glob
               ? map_counter(&self->roster.arena, &self->last_of_test, test->test_name)
               : NULL;
}

static struct case_policy policy_of(const struct roster *roster, const struct test_case *test_case)
{
    const struct plan *plan = roster->plan;
    struct case_policy policy = {
        .retries = (uint16_t)plan_limits(plan, roster->program, test_case).retries,
        .is_declared = plan_declares(plan, roster->program, test_case)};
    if (policy.is_declared) {
        const struct case_names names = program_names_of(roster->program, test_case);
        policy.may_pass = excuses_let_pass(&plan->excuses, &names);
    }
    return policy;
}

void program_run_select(struct program_run *self, size_t index)
{
    struct roster *roster = &self->roster;
    const struct test_case *test_case = &roster->catalog.cases.items[index];
    size_t *last = last_beside(self, test_case->name);
    size_t previous = last && *last <= index ? *last - 1 : CATALOG_NONE;
    if (!inquiry_add_case(self->inquiry, index, test_case->name, previous,
                          policy_of(roster, test_case)))
        return;
    roster->selected++;
    if (last)
        *last = index + 1;
}

void program_run_settle(struct program_run *self, size_t index, const struct outcome *outcome)
{
    self->roster.selected++;
    self->workload.finished++;
    if (self->roster.passes && outcome->status == STATUS_SKIPPED)
        VEC_PUSH(&self->roster.arena, &self->disabled, index);
    ledger_report_outcome(&self->ledger, index, outcome, NULL);
}

void program_run_settle_disabled(struct program_run *self, size_t index)
{
    const struct program *program = self->roster.program;
    bool by_ctest = program_is_disabled(program);
    const char *reason = by_ctest ? CTEST_DISABLED_REASON : program->framework->disabled_reason;
    program_run_settle(
        self, index,
        &(struct outcome){.status = STATUS_SKIPPED, .message = reason, .planned = by_ctest});
}

void program_run_give_up_rest(struct program_run *self, const char *message)
{
    ledger_report_outcome(&self->ledger, CATALOG_NONE,
                          &(struct outcome){.status = STATUS_NOT_RUN, .message = message}, NULL);
}

void program_run_report(struct program_run *self, struct finding finding)
{
    struct workload *workload = &self->workload;
    size_t index = self->roster.selection->listing.is_stand_in ? 0 : finding.index;
    /* So that the next job's history has it too. */
    finding.lacked_memory |=
        index < workload->cases.count && workload->cases.items[index].needs_own_gpu;
    if (!finding.is_provisional && finding.index < workload->cases.count &&
        workload->cases.items[finding.index].is_queued)
        queue_remove(workload, finding.index);
    workload->finished += finding.is_first;
    if (self->roster.passes &&
        (finding.earlier.count > 0 || status_is_failure(finding.outcome->status)))
        passes_withdraw(self->roster.passes,
                        index == CATALOG_NONE ? NULL : roster_name(&self->roster, index));
    ledger_report(&self->ledger, &finding);
}

/* Cases that were kept apart from the queue stay apart. */
static void resume(struct program_run *self, const index_list *cases)
{
    struct workload *workload = &self->workload;
    const struct roster *roster = &self->roster;
    bool is_declared =
        workload->split == SPLIT_CASE &&
        plan_declares(roster->plan, roster->program, &roster->catalog.cases.items[cases->items[0]]);
    workload->queue.deaths++;
    workload_catch_up(workload);
    if (is_declared || packing_memory_of(workload, cases) > workload->queue.gpu_memory)
        packing_add_first_run(workload, cases)->is_untimed = is_declared;
    else
        queue_return(workload, cases);
}

static bool has_first_runs(const struct program_run *self)
{
    const struct workload *workload = &self->workload;
    return workload->stage != PROGRAM_ACTIVE || workload->first_runs + workload->queue.count > 0 ||
           self->remainder > REMAINDER_POSSIBLE;
}

/* A few experiments are enough to keep the workers busy, and the schedule visits each one. */
bool program_run_follow(struct program_run *self)
{
    for (;;) {
        const struct inquiry_step step =
            inquiry_next(self->inquiry, has_first_runs(self),
                         self->experiments < 2 * self->roster.plan->pool.workers);
        if (step.action == INQUIRY_REPORT) {
            program_run_report(self, step.finding);
        } else if (step.action == INQUIRY_RESUME && step.cases.count > 0) {
            resume(self, &step.cases);
        } else if (step.action == INQUIRY_RESUME && self->remainder == REMAINDER_POSSIBLE) {
            self->remainder = REMAINDER_TO_LIST;
            self->unrun_reason = str_copy(&self->roster.arena, step.reason);
        } else if (step.action == INQUIRY_RUN && step.trial->asked.is_borrowed) {
            self->borrowing = step.trial;
        } else if (step.action == INQUIRY_RUN) {
            self->experiments++;
            packing_add_batch(&self->workload,
                              (struct batch){step.trial->asked, .trial = step.trial});
        } else if (step.action != INQUIRY_RESUME) {
            gpu_roll_announce(self->roster.plan->pool.workspace);
            return step.action == INQUIRY_DONE;
        }
    }
}
