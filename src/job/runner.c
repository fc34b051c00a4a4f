#include "job/runner.h"

#include "command/call.h"
#include "execute/plain.h"
#include "job/ctest_run.h"
#include "job/scheduler.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/signals.h"
#include "plan/test_results.h"
#include "result/empty_run.h"
#include "task/gpu_roll.h"

bool runner_check(const struct run_options *options, const run_list *runs, struct error *err)
{
    struct arena scratch = {0};
    bool ok = true;
    VEC_EACH (run, runs) {
        struct launch launch = call_guess(&scratch, run->command);
        if (!ok || launch.argv.count == 0 || !ctest_is_program(launch.argv.items[0]))
            continue;
        struct ctest_command ctest = ctest_command_read(&scratch, &launch);
        struct selector selector = plan_selector(&scratch, options, run);
        ok = !ctest.unsupported || ctest.runs_no_tests || strchr(ctest.unsupported, '$') ||
             ctest_run_can_delegate(options, run, &selector, ctest.unsupported, err);
    }
    arena_free(&scratch);
    return ok;
}

static void remove_old_report(const char *path)
{
    if (path && fs_is_file(path) && !fs_is_link(path))
        fs_remove(path);
}

/* Returns whether there is anything to start. */
static bool prepare(struct run *run)
{
    struct plan *plan = &run->plan;
    struct error err;
    if (!plan_read_command(plan, &err)) {
        run_fail_to_start(run, err.message);
        return false;
    }
    if (plan->command.kind == COMMAND_BLANK) {
        run_skip(run, "the command is commented out");
        return false;
    }
    plan_find_programs(plan, plan->mode == MODE_CASES);
    notes_read_plan(&run->totals->notes, plan);
    /* Like rtest's own, the reports that the command asks for are written only at its end. */
    remove_old_report(plan->command.kind == COMMAND_CTEST ? plan->command.ctest.junit : NULL);
    VEC_EACH (selection, &plan->programs) {
        if (!select_may_run(&plan->selector, selection))
            continue;
        remove_old_report(selection->program->request.report);
        if (plan_is_behind_ctest(plan) && !program_is_disabled(selection->program))
            test_results_clear_own_report(selection->program, false);
    }
    return true;
}

static void run_command(struct run *run)
{
    struct plan *plan = &run->plan;
    if (plan->command.kind == COMMAND_CTEST)
        ctest_run(run);
    else if (plan->command.kind == COMMAND_PROGRAM)
        scheduler_run_programs(&run, 1);
    else if (plan->programs.items[0].is_elsewhere)
        run_leave_out(run, &plan->programs.items[0]);
    else
        plain_run(run);
}

static struct run_event event_of(const struct run *run)
{
    const struct run_spec *spec = run->plan.spec;
    return (struct run_event){run->position, spec->name, spec->command, .overlaps = run->overlaps};
}

static void finish(struct run *run, const char *ending)
{
    const struct pool *pool = &run->plan.pool;
    struct run_event event = event_of(run);
    event.ending = pool->is_cut_short && pool->stop == STOP_TIME_MAX ? RUN_TIMED_OUT : ending;
    run_conclude(run);
    empty_run_check(run);
    event_emit(run->sink, &(struct event){EVENT_RUN_FINISHED, .run = event});
}

static void perform(struct run *run)
{
    const struct plan *plan = &run->plan;
    if (plan_lacks_vram(plan->options, plan->spec)) {
        run_skip(run,
                 gpu_choice_skip_reason(plan->arena, &plan->options->gpus, plan->spec->vram_min));
        finish(run, RUN_LACKED_VRAM);
        return;
    }
    event_emit(run->sink, &(struct event){EVENT_RUN_STARTED, .run = event_of(run)});
    /* With fewer GPUs than it expects, such a run can pass without testing anything. */
    const char *retired =
        plan->spec->all_devices ? gpu_roll_find_retired(plan->pool.workspace) : NULL;
    if (retired)
        run_give_up(run, str_format(plan->arena, "it needs all GPUs, and %s is bad", retired));
    else if (prepare(run))
        run_command(run);
    finish(run, NULL);
}

static void perform_alone(struct runner *runner, const run_list *runs, size_t position)
{
    struct arena arena = {0};
    struct run run;
    run_init(&run, &arena, runner->options, &runner->workspace, &runner->totals,
             &runs->items[position], (uint32_t)position);
    if (pool_is_stopped(&run.plan.pool) && run.plan.pool.stop == STOP_CANCELLED)
        run_give_up(&run, run.plan.pool.stop_reason);
    else if (!runner->workspace.directory)
        run_give_up(&run, "there is no test directory");
    else if (plan_is_wanted(runner->options, &runs->items[position]))
        perform(&run);
    arena_free(&arena);
}

/* A run that asks for fewer workers than the others, or for all devices, is meant to be alone. A
 * command substitution may read what the runs before it write. */
static bool may_overlap(struct run *run)
{
    struct plan *plan = &run->plan;
    const struct run_options *options = plan->options;
    struct error ignored;
    return (options->overlaps_runs || plan->spec->overlaps) && !plan->spec->never_overlaps &&
           !command_substitutes(plan->arena, plan->spec) && options->jobs > 1 &&
           plan_workers(plan) == options->jobs && !plan->spec->every_shard &&
           plan->pool.workspace->directory && !pool_is_stopped(&plan->pool) &&
           !plan_lacks_vram(options, plan->spec) && plan_recognise(plan, &ignored) &&
           plan->command.kind == COMMAND_PROGRAM;
}

/* Performs as many runs from `first` on as can share the workers, and returns their number. The run
 * that ends them is recognised again later, since they may change what its command finds. */
static size_t perform_together(struct runner *runner, const run_list *runs, size_t first)
{
    struct arena arena = {0};
    VEC(struct run *) group = {0};
    size_t end = first;
    for (; end < runs->count; end++) {
        if (group.count > 0 && !plan_is_wanted(runner->options, &runs->items[end]))
            continue;
        struct run *run = ARENA_NEW(&arena, struct run);
        run_init(run, &arena, runner->options, &runner->workspace, &runner->totals,
                 &runs->items[end], (uint32_t)end);
        if (!plan_is_wanted(runner->options, run->plan.spec) || !may_overlap(run))
            break;
        run->overlaps = true;
        event_emit(run->sink, &(struct event){EVENT_RUN_STARTED, .run = event_of(run)});
        prepare(run);
        VEC_PUSH(&arena, &group, run);
        pool_share_workers(&run->plan.pool, &group.items[0]->plan.pool);
    }
    if (group.count > 0)
        scheduler_run_programs(group.items, group.count);
    VEC_EACH (run, &group)
        finish(*run, NULL);
    arena_free(&arena);
    return end - first;
}

/* Returns whether any is missing. */
static bool check_rerun(struct runner *runner, const run_list *runs)
{
    str_list names = {0};
    VEC_EACH (spec, runs)
        VEC_PUSH(runner->arena, &names, spec->name);
    const str_list missing = rerun_missing(runner->arena, runner->options->rerun, &names);
    if (missing.count > 0)
        event_notice(&runner->workspace.sink, VERDICT_INCOMPLETE,
                     "%zu of the cases to rerun no longer exist, such as %s", missing.count,
                     missing.items[0]);
    return missing.count > 0;
}

/* Why the job as a whole selected nothing, or NULL. */
static const char *describe_emptiness(const struct runner *runner, const run_list *runs)
{
    const struct run_options *options = runner->options;
    if (runs->count == 0)
        return options->unaffected_runs > 0 ? NULL : "the set has no runs";
    if (runner->totals.selected == 0 && options->rerun)
        return options->filter ? "--filter selects none of the tests that failed last time"
                               : "nothing failed last time, so --rerun-failed selects no tests";
    if (runner->totals.selected == 0 && options->filter)
        return runner->totals.filter_hint
                   ? str_format(runner->arena, FILTER_LEFT_NONE_MESSAGE " (%s)",
                                runner->totals.filter_hint)
                   : FILTER_LEFT_NONE_MESSAGE;
    return NULL;
}

/* GoogleTest reads "A.*::B.*" as two patterns, so cases may be missing from a green job. */
static void check_joined_patterns(struct runner *runner)
{
    const struct totals *totals = &runner->totals;
    VEC_EACH (pattern, &totals->joined_patterns)
        if (!map_get(&totals->matched_patterns, *pattern))
            event_warning(&runner->workspace.sink,
                          "'%s' in --filter matches no case; only a single ':' separates patterns",
                          *pattern);
}

static void conclude(struct runner *runner, const run_list *runs)
{
    const struct run_options *options = runner->options;
    notes_emit(&runner->totals.notes, &runner->workspace.sink);
    gpu_skips_check(&runner->totals.skips, &runner->workspace.gpus, &runner->workspace.sink);
    if (runner->workspace.stop_reason || signals_stop_requested() ||
        (options->rerun && check_rerun(runner, runs)))
        return;
    const char *what = describe_emptiness(runner, runs);
    const char *allowance = options->allow_empty ? ALLOW_EMPTY_OPTION : NULL;
    const char *advice = "pass " ALLOW_EMPTY_OPTION;
    /* Of shards, only the merge can tell that every test skipped itself. */
    bool is_whole = !options->divider || options->divider->shard.count == 1;
    if (!what && is_whole && !options->rerun && runner->workspace.failures == 0)
        check_joined_patterns(runner);
    if (!what && !(is_whole && emptiness_of(&runner->totals.count) == ALL_SKIPPED))
        return;
    const struct notice notice = what ? emptiness_notice(runner->arena, what, allowance, advice)
                                      : emptiness_all_skipped(runner->arena, allowance, advice);
    event_emit(&runner->workspace.sink, &(struct event){EVENT_NOTICE, .notice = notice});
}

void runner_run(struct runner *runner, const run_list *runs)
{
    double began = clock_now();
    struct notes *notes = &runner->totals.notes;
    notes->arena = notes->idleness.arena = runner->totals.skips.arena = runner->arena;
    for (size_t next = 0; next < runs->count;) {
        next += perform_together(runner, runs, next);
        if (next < runs->count)
            perform_alone(runner, runs, next++);
    }
    conclude(runner, runs);
    /* One test cannot use several workers, and the time of a red job is spent on other things. */
    if (!runner->is_later_round && runner->totals.count.executed > 1 &&
        !runner->totals.budget.is_red)
        notes_emit_idleness(notes, clock_now() - began, &runner->workspace.sink);
}
