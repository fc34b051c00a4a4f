#include "job/ctest_run.h"

#include "execute/batch_task.h"
#include "execute/ctest_watch.h"
#include "job/ctest_limits.h"
#include "job/intake.h"
#include "job/scheduler.h"
#include "os/env.h"
#include "plan/batch_request.h"

bool ctest_run_can_delegate(const struct run_options *options, const struct run_spec *spec,
                            const struct selector *selector, const char *need, struct error *err)
{
    const char *option = NULL;
    if (options->devices.entries.count > 0)
        option = "--devices";
    else if (options->limits.retries > 0)
        option = "--retries";
    else if (options->limits.case_timeout > 0)
        option = "--case-timeout";
    else if (spec->launcher.count > 0)
        option = "a launcher";
    else if (options->seed > 0)
        option = "--shuffle";
    else if (options->rerun)
        option = "--rerun-failed";
    else if (options->split && *options->split == SPLIT_PROCESS)
        option = "--split process";
    VEC_EACH (rule, &selector->rules)
        if ((*rule)->kind == RULE_EXCLUDE && rule_has_scope(*rule))
            option = "an <exclude> with program, type or tag";
    return !option || FAIL(err, "run '%s' needs real ctest for %s, and so cannot honour %s",
                           selector->run, need, option);
}

static struct launch copy_launch(const struct plan *plan, struct launch launch)
{
    launch.argv = env_copy(plan->arena, &launch.argv);
    launch.env = env_copy(plan->arena, &launch.env);
    return launch;
}

/* ctest takes a file of test numbers in place of the command's own selection. */
static bool select_by_number(struct plan *plan, const bool *kept, bool keeps_hidden,
                             struct launch *launch, struct error *err)
{
    struct arena *arena = plan->arena;
    const char *path =
        str_format(arena, "%s.tests", workspace_scratch(plan->pool.workspace, arena));
    launch->argv.count = 1;
    str_list_append(arena, &launch->argv, &plan->command.ctest.rest);
    ctest_add_option(arena, &launch->argv, "-I", path);
    return ctest_write_numbers(arena, &plan->suite.lister, &plan->suite.tests, kept, keeps_hidden,
                               path, err);
}

/* Whether rtest can start the test just as ctest would, after ctest has ended. */
static bool is_self_contained(const struct plan *plan, const struct ctest_test *test)
{
    return !plan->command.ctest.lists_in_place && !plan->suite.tree.unsupported &&
           !test->unsupported && test->resources.count == 0 && test->fixtures_required.count == 0;
}

static bool prepare_second_call(struct program_run *self, const struct batch *batch,
                                struct launch *launch, struct error *err)
{
    struct plan *plan = self->roster.plan;
    const struct program *program = self->roster.program;
    if (batch->asked.is_traced) {
        notes_add(&self->ledger.run->totals->notes, NOTE_UNTRACED, program->name);
        return FAIL(err, "a stack is not worth a second call of ctest, with its fixtures");
    }
    if (plan->command.ctest.writes_records || program->request.report ||
        program->request.writes_other_report)
        return FAIL(err, "a second call of ctest would replace the files of the first");
    if (program->framework && (!batch->asked.is_whole || plan->mode == MODE_DELEGATED) &&
        program->kind != PROGRAM_DISCOVERED) {
        const struct batch_request request =
            batch_request_for(plan->arena, &self->roster, &batch->asked);
        const char *variable = program->framework->filter_variable;
        const char *filter = request.filter;
        if (request.wanted && program_follows_environment(program, &plan->command))
            filter = program->framework->filter_for(plan->arena, &request);
        /* cmd drops a variable that its own line would not hold. */
        if (request.wanted && (!filter || !env_fits(variable, filter) ||
                               !room_holds(&request.room, filter) || !room_keeps_letters(filter)))
            return FAIL(err, "it needs real ctest, through which rtest cannot choose its cases");
        if (filter && variable)
            env_set(plan->arena, &launch->env, variable, filter);
        if (request.wanted)
            frameworks_clear_sharding(plan->arena, &launch->env);
    }
    bool *kept = ARENA_ARRAY(plan->arena, bool, plan->programs.count);
    kept[program->position] = true;
    if (!select_by_number(plan, kept, false, launch, err))
        return false;
    ctest_limits_pass(plan, launch);
    return true;
}

static struct batch begin_test(struct workload *program)
{
    return lifecycle_begin_behind_ctest(program_run_of(program));
}

static void end_test(struct workload *program, bool was_ignored)
{
    struct program_run *self = program_run_of(program);
    if (was_ignored)
        lifecycle_skip(self);
    else
        lifecycle_advance(self);
    if (program->stage == PROGRAM_DONE)
        roster_free(&self->roster);
}

static struct workload *add_unlisted_test(struct run *run, const char *name, uint32_t position)
{
    struct arena *arena = run->plan.arena;
    struct {
        struct ctest_test test;
        struct program program;
        struct selection selection;
        struct program_run program_run;
    } *all = arena_alloc(arena, sizeof *all);
    all->test = (struct ctest_test){.name = str_copy(arena, name), .skip_code = -1};
    all->program = (struct program){PROGRAM_TEST, position, all->test.name, .test = &all->test};
    all->selection = (struct selection){.program = &all->program};
    program_run_init(&all->program_run, run, &all->selection);
    return &all->program_run.workload;
}

static const struct ctest_client *client_of(struct plan *plan)
{
    const struct ctest_client client = {intake_sink, begin_test, end_test, add_unlisted_test};
    return arena_copy(plan->arena, &client, sizeof client);
}

/* For the batches that follow real ctest's run: checks, and cases that an excused crash cost. */
static struct task *start_follow_up(struct workload *program, struct batch batch,
                                    struct batch_sink sink)
{
    struct program_run *self = program_run_of(program);
    struct plan *plan = self->roster.plan;
    if (is_self_contained(plan, self->roster.program->test))
        return batch_task_start(program, batch, sink);
    struct launch launch = copy_launch(plan, plan->command.launch);
    struct error err;
    if (prepare_second_call(self, &batch, &launch, &err))
        return ctest_watch_start_batch(self->ledger.run, client_of(plan), launch, program, batch);
    batch_run_refuse(program, batch, sink, err.message);
    return NULL;
}

/* The setting reaches every test, and makes those of the framework print more. That must change no
 * match of ctest's regexes, and the lines of several ranks could not be told apart. */
static bool can_name_cases(const struct plan *plan, const struct framework *framework)
{
    bool has_any = false;
    VEC_EACH (selection, &plan->programs) {
        const struct program *program = selection->program;
        bool may_be_one = program->framework == framework || !program->framework;
        if (may_be_one && ctest_test_reads_output(program->test))
            return false;
        if (program->framework == framework && launchers_have(&program->launchers, LAUNCHER_RANKS))
            return false;
        has_any |= program->framework == framework;
    }
    return has_any;
}

static void have_cases_named(const struct plan *plan, struct launch *launch)
{
    VEC_EACH (framework, &frameworks) {
        const char *setting = (*framework)->naming_setting;
        if (setting && can_name_cases(plan, *framework) &&
            !env_get(&launch->env, str_slice(plan->arena, setting, strcspn(setting, "="))))
            env_assign(plan->arena, &launch->env, setting);
    }
}

static void run_behind_ctest(struct run *run, struct launch launch, program_run_list programs)
{
    struct plan *plan = &run->plan;
    workload_list tests = {0};
    VEC_EACH (program, &programs)
        if (program->workload.stage != PROGRAM_DONE)
            VEC_PUSH(plan->arena, &tests, &program->workload);
    have_cases_named(plan, &launch);
    ctest_watch_run(run, client_of(plan), launch, &tests);
    scheduler_run(run, programs, start_follow_up);
    notes_check_ways_out(&run->totals->notes, plan);
}

static bool pass_filter_to(const struct framework *framework, struct plan *plan,
                           struct launch *launch, struct error *err)
{
    const char *variable = framework->filter_variable;
    const char *own = env_get(&launch->env, variable);
    bool exact;
    const char *filter = select_as_filter(
        plan->arena, &plan->selector, own ? filter_compile(plan->arena, own) : NULL, NULL, &exact);
    if (selector_narrows(&plan->selector))
        env_set(plan->arena, &launch->env, variable, filter);
    return (exact && !frameworks_oversized_filter(&launch->env)) ||
           FAIL(err, "run '%s' needs real ctest for %s, but its selection %s %s", plan->spec->name,
                plan->need_for_ctest, exact ? "is too long for" : "cannot be written as one",
                variable);
}

static bool pass_filter(struct plan *plan, struct launch *launch, struct error *err)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->filter_variable && !pass_filter_to(*framework, plan, launch, err))
            return false;
    return true;
}

/* For a test whose cases the environment's filter chooses. */
static void account_for_filter(struct program_run *self)
{
    struct run *run = self->ledger.run;
    const struct program *program = self->roster.program;
    if (!selector_narrows(&run->plan.selector) ||
        !program_follows_environment(program, &run->plan.command))
        return;
    /* Without a listing, only this says that there were cases to drop. */
    self->roster.dropped = filter_starts_from_all(program->filter);
    run->dropped += self->roster.dropped;
}

static bool is_selected(struct program_run *self)
{
    struct run *run = self->ledger.run;
    struct selection *selection = self->roster.selection;
    const struct program *program = self->roster.program;
    if (selection->is_elsewhere) {
        run_leave_out(run, selection);
        return false;
    }
    if (program->framework && program->kind != PROGRAM_DISCOVERED &&
        !selection->is_dropped_by_name) {
        account_for_filter(self);
        return true;
    }
    listing_add_known_cases(&selection->listing, program, true);
    select_cases(&run->plan.selector, selection);
    run_count_dropped(run, selection);
    bool is_kept = step_is_selected(selection->decisions[0].step);
    selection_free_cases(selection);
    return is_kept;
}

static void delegate(struct run *run)
{
    struct plan *plan = &run->plan;
    struct launch launch = copy_launch(plan, plan->command.launch);
    struct error err;
    if (!ctest_run_can_delegate(plan->options, plan->spec, &plan->selector, plan->need_for_ctest,
                                &err) ||
        !pass_filter(plan, &launch, &err)) {
        run->totals->has_refused = true;
        run_fail_to_start(run, err.message);
        return;
    }
    program_run_list programs = lifecycle_create_all(run);
    bool *kept = ARENA_ARRAY(plan->arena, bool, programs.count);
    size_t count = 0;
    for (size_t i = 0; i < programs.count; i++) {
        kept[i] = is_selected(&programs.items[i]);
        count += kept[i];
        if (!kept[i])
            lifecycle_skip(&programs.items[i]);
    }
    if (count == 0 && programs.count > 0)
        return;
    ctest_limits_prepare(run);
    /* A preset's options lack its selection, and in a stand-in the command's files are not found.
     */
    if ((count < programs.count || plan->command.ctest.preset || plan->stand_in) &&
        !select_by_number(plan, kept, true, &launch, &err)) {
        run_fail_to_start(run, err.message);
        return;
    }
    ctest_limits_pass(plan, &launch);
    if (plan->options->jobs)
        ctest_add_option(plan->arena, &launch.argv, "--parallel",
                         str_format(plan->arena, "%zu", plan_workers(plan)));
    run_behind_ctest(run, launch, programs);
}

static void warn_of_ignored_filter(const struct run *run)
{
    VEC_EACH (entry, &frameworks) {
        const struct framework *framework = *entry;
        size_t count = 0;
        if (!framework->discovery || !framework->filter_variable)
            continue;
        VEC_EACH (selection, &run->plan.programs)
            count += selection->program->framework == framework
                         ? selection->program->discovered.count
                         : 0;
        if (count > 0 && env_get(&run->plan.command.launch.env, framework->filter_variable))
            event_warning(
                run->sink,
                "ctest ignores %s for the %zu test%s that %s made; with -j, rtest applies it",
                framework->filter_variable, count, str_plural(count),
                framework->discovery->function);
    }
}

static void warn_of_double_sharding(const struct run *run)
{
    const char *stride = run->plan.command.ctest.stride;
    VEC_EACH (selection, &run->plan.programs) {
        const struct program *program = selection->program;
        if (!stride || !program->framework || program->request.sharding == NULL)
            continue;
        event_warning(
            run->sink,
            "ctest's -I %s takes only some of the tests, and %s only some of their cases, so "
            "most cases run nowhere; use only one, or --shard",
            stride, program->request.sharding);
        return;
    }
}

static void warn_of_surroundings(const struct run *run)
{
    const struct plan *plan = &run->plan;
    const struct ctest_command *command = &plan->command.ctest;
    const char *above =
        plan->spec->element ? ctest_tree_above(plan->arena, command->directory) : NULL;
    if (above)
        event_warning(
            run->sink,
            "the CTest tree in %s holds more tests than %s; use --test_dir to run them all", above,
            command->directory);
    warn_of_double_sharding(run);
    if (command->strays.count > 0)
        event_warning(run->sink, "ctest ignores the stray argument%s %s",
                      str_plural(command->strays.count),
                      str_join(plan->arena, &command->strays, " "));
}

void ctest_run(struct run *run)
{
    const struct plan *plan = &run->plan;
    warn_of_surroundings(run);
    if (plan->mode == MODE_AS_WRITTEN) {
        warn_of_ignored_filter(run);
        run_behind_ctest(run, copy_launch(plan, plan->command.written), lifecycle_create_all(run));
    } else if (plan->mode == MODE_DELEGATED) {
        delegate(run);
    } else {
        if (plan->command.ctest.verbose)
            event_notice(run->sink, VERDICT_PASSED,
                         "in case mode the output that ctest's -V would show is in the logs");
        scheduler_run_programs(&run, 1);
    }
}
