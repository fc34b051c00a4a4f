#include "plan/plan.h"

#include "command/rtest_call.h"
#include "ctest/preset.h"
#include "discover/cases.h"
#include "format/glob.h"
#include "format/shell.h"
#include "os/env.h"
#include "os/path.h"
#include "plan/test_results.h"
#include "shard/detect.h"
#include "shard/scripts.h"
#include "task/gpu_resources.h"

static const double MPI_TIME_LIMIT = 60;

struct selector plan_selector(struct arena *arena, const struct run_options *options,
                              const struct run_spec *spec)
{
    enum split split = options->split ? *options->split : spec->split;
    const rule_list rules = rules_for_run(arena, &options->rules, spec, &options->conditions);
    return (struct selector){
        .run = spec->name,
        .rules = rules,
        .exclusions = rule_index_create(arena, &rules, RULE_EXCLUDE),
        .filter = options->filter,
        .rerun = options->rerun,
        .asks_for_case_mode = options->wants_case_mode || split == SPLIT_PROCESS,
    };
}

struct limiter plan_limiter(struct arena *arena, const struct run_options *options,
                            const rule_list *rules)
{
    return (struct limiter){rule_index_create(arena, rules, RULE_LIMITS), options->limits,
                            options->timeout_factor};
}

bool plan_lacks_vram(const struct run_options *options, const struct run_spec *spec)
{
    return gpu_choice_lacks(&options->gpus, spec->vram_min);
}

bool plan_is_wanted(const struct run_options *options, const struct run_spec *spec)
{
    return !options->rerun || spec->every_shard ||
           rerun_wants(options->rerun, spec->name, NULL, NULL);
}

void plan_init(struct plan *plan, struct arena *arena, const struct run_options *options,
               struct workspace *workspace, const struct run_spec *spec, double time_max)
{
    *plan = (struct plan){.arena = arena,
                          .options = options,
                          .spec = spec,
                          .selector = plan_selector(arena, options, spec),
                          .pool = pool_create(arena, workspace, time_max)};
    plan->limiter = plan_limiter(arena, options, &plan->selector.rules);
    plan->excuses =
        (struct excuses){rule_index_create(arena, &plan->selector.rules, RULE_KNOWN_FAILURE),
                         options->fail_on_flaky, options->fail_on_skip};
    if (options->jobs > 1)
        plan->memory_signs = memory_signs_create(arena, &plan->selector.rules);
    plan->pool.gives_all_devices = spec->all_devices;
}

/* Returns why real ctest is needed, or NULL. Some of its versions accept more than JSON. */
static const char *read_resource_spec(struct plan *plan)
{
    const struct ctest_command *command = &plan->command.ctest;
    const char *name = str_or(command->resource_spec, plan->suite.tree.resource_spec);
    struct error err;
    if (str_is_empty(name) ||
        resource_spec_read(plan->arena, path_join(plan->arena, command->directory, name),
                           &plan->pool.resources, &err))
        return NULL;
    return str_format(plan->arena, "a resource spec that rtest cannot read (%s)", err.message);
}

const char *plan_find_need_for_ctest(struct plan *plan)
{
    const char *need = discover_need_for_ctest(plan->arena, &plan->suite);
    return need ? need : read_resource_spec(plan);
}

static bool read_ctest(struct plan *plan, struct error *err)
{
    struct workspace *workspace = plan->pool.workspace;
    struct command *command = &plan->command;
    command->written = command->launch;
    if (command->ctest.preset)
        ctest_preset_apply(plan->arena, &command->launch, &command->ctest);
    plan->suite.lister =
        (struct ctest_lister){workspace->supervisor, &command->written, &plan->command.ctest,
                              workspace_scratch(workspace, plan->arena), plan_tool_time(plan)};
    if (!discover_tests(plan->arena, &plan->suite, err))
        return false;
    const char *lack = discover_lack_of_config(plan->arena, &plan->suite);
    if (lack)
        event_notice(&workspace->sink, VERDICT_INCOMPLETE, "%s", lack);
    selector_learn_tests(plan->arena, &plan->selector, &plan->suite.tests);
    if (plan->mode == MODE_CASES)
        plan->need_for_ctest = plan_find_need_for_ctest(plan);
    plan->mode = plan->need_for_ctest ? MODE_DELEGATED : plan->mode;
    return true;
}

bool plan_recognise(struct plan *plan, struct error *err)
{
    struct workspace *workspace = plan->pool.workspace;
    plan->recogniser =
        (struct recogniser){plan->arena, plan->spec, &plan->selector.rules,
                            .prober = {.supervisor = workspace->supervisor,
                                       .scratch = workspace_scratch(workspace, plan->arena),
                                       .time_limit = plan_tool_time(plan)}};
    plan->is_recognised =
        command_recognise(&plan->recogniser, workspace->directory, &plan->command, err);
    return plan->is_recognised;
}

bool plan_read_command(struct plan *plan, struct error *err)
{
    struct command *command = &plan->command;
    if (!plan->is_recognised && !plan_recognise(plan, err))
        return false;
    /* Otherwise the framework would split each shard again, and cases would silently never run. */
    if (plan->options->divider)
        frameworks_clear_sharding(plan->arena, &command->launch.env);
    if (plan_is_sharded(plan))
        shard_hide(plan->arena, &command->launch.env);

    bool calls_ctest = command->kind == COMMAND_CTEST;
    if ((calls_ctest || command->kind == COMMAND_PROGRAM) &&
        select_needs_case_mode(&plan->selector, calls_ctest ? &command->launch.env : NULL))
        plan->mode = MODE_CASES;
    /* Only a listing shows whether a program takes its filter from a file. */
    const struct room room =
        launchers_room(&command->launchers, &command->launch, command->framework);
    if (command->kind == COMMAND_PROGRAM &&
        framework_has_oversized_filter(command->framework, &command->launch, &room))
        plan->mode = MODE_CASES;
    /* Only a test that rtest starts itself can get a launcher, or always another TIMEOUT. */
    if (calls_ctest && (plan->spec->launcher.count > 0 || plan->options->timeout_factor != 1))
        plan->mode = MODE_CASES;
    if (calls_ctest && !read_ctest(plan, err))
        return false;
    if (plan->mode == MODE_CASES)
        pool_set_workers(&plan->pool, plan_workers(plan));
    gpu_resources_fit(&plan->pool, plan->spec->has_generated_spec);
    if (calls_ctest && plan->pool.workers > 1)
        plan->costs = ctest_tree_costs(plan->arena, command->ctest.directory);
    return true;
}

double plan_ctests_default_limit(const struct plan *plan)
{
    const struct ctest_command *ctest = &plan->command.ctest;
    return ctest->timeout > 0 || plan->command.kind != COMMAND_CTEST
               ? ctest->timeout
               : ctest_tree_default_timeout(plan->arena, ctest->directory);
}

static struct program_settings settings_of(struct plan *plan, bool joins)
{
    return (struct program_settings){&plan->recogniser, plan->options->split,
                                     plan_ctests_default_limit(plan), joins,
                                     plan->options->jobs > 0};
}

program_list plan_ctest_programs(struct plan *plan, const ctest_test_list *tests, bool joins)
{
    const struct program_settings settings = settings_of(plan, joins);
    program_list programs = programs_from_ctest(plan->arena, &plan->command, tests, &settings);
    VEC_EACH (program, &programs) {
        program->timeout *= plan->options->timeout_factor;
        /* As written, a discovered test's own filter overrides the environment's. */
        if (plan->mode == MODE_AS_WRITTEN && program->kind == PROGRAM_DISCOVERED)
            program->filter = NULL;
    }
    return programs;
}

static void list_and_select(struct plan *plan, selection_list *programs, const bool *wanted)
{
    discover_cases(&plan->pool, programs, wanted, &plan->limiter);
    VEC_EACH (selection, programs)
        if (selection->listing.state != LISTING_PENDING && !selection->decisions)
            select_cases(&plan->selector, selection);
}

/* Only a shard that has all of such a test can tell that nothing in it fails. */
static bool is_known_to_fail(const struct plan *plan, const struct program *program)
{
    const struct case_names names = program_names_of(program, NULL);
    return excuses_find_for_test(&plan->excuses, &names);
}

enum intent plan_intent_of(const struct plan *plan, const struct program *program)
{
    return intent_of(program->test ? shell_join(plan->arena, &program->launch.argv)
                                   : plan->spec->command);
}

bool plan_believes_output(const struct plan *plan, const struct program *program)
{
    if (program->framework)
        return true;
    /* With `results`, an `|| true` only leaves the verdict to those files. */
    return !program->no_framework && !plan->spec->has_no_framework &&
           (plan->spec->results.count > 0 || plan_intent_of(plan, program) != INTENT_MAY_FAIL);
}

bool plan_takes_inner_results(const struct plan *plan, const struct program *program)
{
    if (!program->test || program->framework || ctest_test_replaces_status(program->test))
        return false;
    const struct case_names names = program_names_of(program, NULL);
    return !excuses_declare(&plan->excuses, &names) && plan_believes_output(plan, program);
}

/* A test that is tied to others stays with them on one shard, and so does one that names its own
 * part. */
static bool can_take_shard(const struct plan *plan, const struct program *program)
{
    VEC_EACH (word, &program->launch.argv)
        if (str_equal(*word, "--shard") || str_starts(*word, "--shard="))
            return false;
    return plan_is_sharded(plan) && !program_is_disabled(program) &&
           program->after.count + program->serves.count + program->test->fixtures_required.count ==
               0;
}

/* Of the entries, only those that take the whole test. The inner rtest applies the factor. */
static void pass_limits_down(const struct plan *plan, const struct program *program, str_list *argv)
{
    struct arena *arena = plan->arena;
    const struct case_names names = program_names_of(program, NULL);
    const struct limits limits =
        limits_of(&(struct limiter){.entries = plan->limiter.entries, .factor = 1}, &names);
    if (limits.given & LIMIT_CASE_TIMEOUT)
        VEC_PUSH(arena, argv, str_format(arena, "--case-timeout=%f", limits.case_timeout));
    if (limits.given & LIMIT_LIST_TIMEOUT)
        VEC_PUSH(arena, argv, str_format(arena, "--list-timeout=%f", limits.list_timeout));
    if (limits.given & LIMIT_RETRIES)
        VEC_PUSH(arena, argv, str_format(arena, "--retries=%zu", limits.retries));
}

/* Gives the job's options to a test that is an rtest. */
static void take_options(struct plan *plan, struct program *program, str_list *argv)
{
    struct arena *arena = plan->arena;
    const struct run_options *options = plan->options;
    program->takes_options = true;
    program->takes_shard = can_take_shard(plan, program);
    str_list_append(arena, argv, &options->for_inner_rtest);
    pass_limits_down(plan, program, argv);
    size_t left = plan_failures_left_inside(plan);
    if (left > 0)
        VEC_PUSH(arena, argv,
                 left == 1 ? "--fail-fast" : str_format(arena, "--max-fail=%zu", left));
    if (options->seed > 0)
        VEC_PUSH(arena, argv, str_format(arena, "--shuffle=%u", options->seed));
    if (program->takes_shard)
        VEC_PUSH(arena, argv,
                 str_format(arena, "--shard=%zu/%zu", options->divider->shard.index + 1,
                            options->divider->shard.count));

    struct ctest_test *test = arena_copy(arena, program->test, sizeof *test);
    test->serial |= options->jobs > 0; /* it has all the workers */
    test->shares = str_concat(arena, test->shares, " rtest", "");
    program->test = test;
}

/* They go first, so that the test's own win. */
static void pass_options_down(struct plan *plan, struct program *program)
{
    struct arena *arena = plan->arena;
    const str_list own = program->launch.argv;
    size_t start = rtest_call_options(&program->launch);
    if (start == 0)
        return;
    str_list argv = env_copy(arena, &(str_list){own.items, start, 0});
    if (plan->spec->launcher.count > 0)
        VEC_PUSH(arena, &argv,
                 str_concat(arena, "--launcher=", shell_join(arena, &plan->spec->launcher), ""));
    if (plan_takes_inner_results(plan, program))
        take_options(plan, program, &argv);
    str_list_append(arena, &argv, &(str_list){own.items + start, own.count - start, 0});
    program->launch.argv = argv;
}

static bool is_out_of_reach(const struct plan *plan, const struct program *program)
{
    const struct collector_type *collector =
        program->framework ? program->framework->collector : NULL;
    return collector && collector->reaches &&
           !(program_leaves_a_report(program) &&
             collector->reaches(&plan->command.launch, &program->launch));
}

/* Behind real ctest, rtest sees only what a test prints, and what its framework's collector gets.
 * Where that would hide a failure, it starts the tests itself, each as ctest would. */
static void take_over_from_ctest(struct plan *plan, const program_list *programs)
{
    const struct program *hiding = NULL;
    VEC_EACH (program, programs)
        if (!hiding && !program_is_disabled(program) &&
            (program->shares_results || program->shares_own_report ||
             ((program->request.hides_failures || is_out_of_reach(plan, program)) &&
              !program_is_judged_whole(program))))
            hiding = program;
    if (!hiding || plan_find_need_for_ctest(plan))
        return;
    event_notice(&plan->pool.workspace->sink, VERDICT_PASSED,
                 "starting the tests without ctest, behind which the %s of %s would hide a failure",
                 hiding->shares_results           ? "shared results files"
                 : hiding->shares_own_report      ? "shared report"
                 : hiding->request.hides_failures ? "options"
                                                  : "environment",
                 hiding->name);
    plan->mode = MODE_CASES;
    pool_set_workers(&plan->pool, plan_workers(plan));
}

/* The first mpirun stands for all of a run's, which have the same site's settings. */
static void prepare_for_mpi(struct plan *plan, const program_list *programs)
{
    const struct script_prober *prober = &plan->recogniser.prober;
    VEC_EACH (program, programs)
        if (launchers_hold_mpi_directory(plan->arena, program->launchers, prober->supervisor,
                                         prober->scratch, MIN(prober->time_limit, MPI_TIME_LIMIT)))
            return;
}

bool plan_divides_scripts(const struct plan *plan)
{
    return plan->spec->divides_scripts && plan->mode == MODE_CASES && plan_is_sharded(plan) &&
           plan->options->divider->shard.count > 1;
}

void plan_find_programs(struct plan *plan, bool joins)
{
    struct arena *arena = plan->arena;
    const struct program_settings settings = settings_of(plan, false);
    const program_list programs = plan->command.kind == COMMAND_CTEST
                                      ? plan_ctest_programs(plan, &plan->suite.tests, joins)
                                      : programs_from_command(arena, &plan->command, &settings);
    test_results_assign(plan, &programs);
    if (plan->command.kind == COMMAND_CTEST && plan->mode == MODE_AS_WRITTEN)
        take_over_from_ctest(plan, &programs);
    if (plan_is_behind_ctest(plan))
        test_results_drop_shared(&programs);
    if (plan->command.kind == COMMAND_CTEST && plan->mode == MODE_CASES)
        VEC_EACH (program, &programs)
            pass_options_down(plan, program);
    if (plan_divides_scripts(plan))
        scripts_divide(arena, &programs, plan->options->divider->shard);
    if (plan_workers(plan) > 1)
        prepare_for_mpi(plan, &programs);
    VEC_EACH (program, &programs)
        if (plan->options->rerun && program->split != SPLIT_PROCESS &&
            rerun_keeps_order(plan->options->rerun, plan->spec->name, program->name))
            program->split = SPLIT_NONE;
    plan->programs = selections_create(arena, &plan->selector, &programs);
    if (!plan_is_sharded(plan))
        return;
    bool *divisible = divide_find_divisible(arena, &plan->programs);
    for (size_t i = 0; i < programs.count; i++)
        divisible[i] &= plan->mode == MODE_CASES && !is_known_to_fail(plan, &programs.items[i]) &&
                        select_may_run(&plan->selector, &plan->programs.items[i]);
    list_and_select(plan, &plan->programs, divisible);
    plan->division =
        divide_programs(arena, plan->options->divider, &plan->programs, divisible, &plan->selector);
}

void plan_list_cases(struct plan *plan, selection_list *programs)
{
    bool *wanted = ARENA_ARRAY(plan->arena, bool, programs->count);
    for (size_t i = 0; i < programs->count; i++)
        wanted[i] = select_may_run(&plan->selector, &programs->items[i]) &&
                    !program_is_missing(programs->items[i].program);
    list_and_select(plan, programs, wanted);
}

/* An application that holds a test framework but lists no cases is a script like any other. */
static bool sees_cases(const struct plan *plan)
{
    const struct command *command = &plan->command;
    if (command->kind == COMMAND_PROGRAM && command->framework->is_embeddable)
        return plan->programs.items[0].listing.state != LISTING_UNAVAILABLE;
    return command->calls_test_tool || plan->spec->results.count > 0;
}

struct failure_regex plan_failure_regex(const struct plan *plan)
{
    bool is_default = plan->spec->failure_regex_is_default;
    return (struct failure_regex){is_default && sees_cases(plan) ? NULL : plan->spec->failure_regex,
                                  is_default};
}

const char *plan_name(const struct plan *plan)
{
    return str_or(plan->command.kind == COMMAND_CTEST ? NULL : plan->command.name,
                  plan->spec->name);
}

bool plan_is_sharded(const struct plan *plan)
{
    return plan->options->divider && !plan->spec->every_shard;
}

size_t plan_failures_left(const struct plan *plan)
{
    size_t limit = plan->options->max_failures;
    return limit > 0 ? limit - MIN(plan->pool.workspace->failures, limit - 1) : 0;
}

size_t plan_failures_left_inside(const struct plan *plan)
{
    return plan->excuses.known.rules.count == 0 ? plan_failures_left(plan) : 0;
}

struct failure_regex plan_failure_regex_for(const struct plan *plan, const struct program *program)
{
    bool is_shown = !program->test || plan->command.ctest.verbose;
    return is_shown ? plan_failure_regex(plan) : (struct failure_regex){0};
}

bool plan_excuses(const struct plan *plan, const struct program *program,
                  const struct outcome *failure)
{
    const struct test_case test_case = outcome_case(failure);
    const struct case_names names = program_names_of(program, &test_case);
    return excuses_cover(&plan->excuses, &names, failure);
}

bool plan_declares(const struct plan *plan, const struct program *program,
                   const struct test_case *test_case)
{
    if (plan->excuses.known.rules.count == 0)
        return false;
    const struct case_names names = program_names_of(program, test_case);
    return excuses_declare(&plan->excuses, &names);
}

struct limits plan_limits(const struct plan *plan, const struct program *program,
                          const struct test_case *test_case)
{
    const struct case_names names = program && plan->limiter.entries.rules.count > 0
                                        ? program_names_of(program, test_case)
                                        : (struct case_names){0};
    struct limits limits = limits_of(&plan->limiter, names.program ? &names : NULL);
    /* An rtest inside applies them itself, and real ctest cannot. */
    if (plan->mode == MODE_DELEGATED || (program && program->takes_options))
        limits = (struct limits){.list_timeout = limits.list_timeout};
    return limits;
}

double plan_tool_time(const struct plan *plan)
{
    return pool_time_left(&plan->pool, plan_limits(plan, NULL, NULL).list_timeout);
}

const char *plan_ctests_home(const struct plan *plan)
{
    return str_or(plan->stand_in, plan->command.ctest.directory);
}

bool plan_is_behind_ctest(const struct plan *plan)
{
    return plan->command.kind == COMMAND_CTEST && plan->mode != MODE_CASES;
}

size_t plan_workers(const struct plan *plan)
{
    size_t jobs = plan->options->jobs;
    return run_spec_workers(plan->spec, jobs ? jobs : MAX(plan->command.ctest.parallel, 1));
}

enum split plan_split_of(const struct plan *plan, const struct program *program, bool runs_in_turn)
{
    const struct ctest_test *test = program->test;
    if (plan->mode != MODE_CASES || !program_can_split(program))
        return SPLIT_NONE;
    if (program->split == SPLIT_PROCESS ||
        (program->kind == PROGRAM_DISCOVERED && !plan->options->jobs))
        return SPLIT_PROCESS;
    /* Batches that cannot overlap would only add starts. */
    bool can_overlap = !runs_in_turn && (!test || (!test->serial && test->locks.count == 0 &&
                                                   test->processors * 2 <= plan->pool.workers));
    return plan_splits(plan) && can_overlap ? program->split : SPLIT_NONE;
}

/* A known failure that goes by a name can wait for the case's outcome. The time limit outside the
 * cases depends on which cases a process has. */
static bool entry_needs_listing(const struct rule *rule, const struct program *program)
{
    return (!rule->program || glob_match(rule->program, program->name)) &&
           (rule->kind == RULE_EXCLUDE || rule_limits_cases(rule) ||
            (rule->kind == RULE_KNOWN_FAILURE && (rule->type || rule->tag)));
}

bool plan_selects_by_listing(const struct plan *plan, const struct program *program)
{
    VEC_EACH (rule, &plan->selector.rules)
        if (entry_needs_listing(*rule, program))
            return true;
    const struct room room = program_room(program);
    return program->kind == PROGRAM_DISCOVERED || plan->selector.filter || plan->selector.rerun ||
           frameworks_oversized_filter(&program->launch.env) ||
           (program->framework &&
            framework_has_oversized_filter(program->framework, &program->launch, &room));
}

bool plan_splits(const struct plan *plan)
{
    return plan->options->jobs > 0 && plan->pool.workers > 1;
}
