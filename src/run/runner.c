#include "run/runner.h"

#include "command/call.h"
#include "os/signals.h"
#include "run/ctest_run.h"
#include "run/empty_run.h"
#include "run/plain.h"
#include "run/scheduler.h"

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

static void run_command(struct run *run)
{
    struct plan *plan = &run->plan;
    struct error err;
    if (!plan_read_command(plan, &err)) {
        run_fail_to_start(run, err.message);
        return;
    }
    if (plan->command.kind == COMMAND_BLANK) {
        run_skip(run, "the command is commented out");
        return;
    }
    plan_find_programs(plan, plan->mode == MODE_CASES);
    notes_read_plan(&run->runner->notes, plan);
    if (plan->command.kind == COMMAND_CTEST)
        ctest_run(run);
    else if (plan->command.kind == COMMAND_PROGRAM)
        scheduler_run_programs(run);
    else if (plan->programs.items[0].is_elsewhere)
        run_leave_out(run, &plan->programs.items[0]);
    else
        plain_run(run);
}

static void perform(struct run *run)
{
    const struct plan *plan = &run->plan;
    const struct run_spec *spec = plan->spec;
    struct run_event event = {.position = run->position, .name = spec->name};
    if (plan_lacks_vram(plan->options, spec)) {
        run_skip(run, str_format(plan->arena, "vram_min is %g GiB, and the GPU has %.3g GiB",
                                 spec->vram_min, plan->options->vram));
        event.ending = RUN_LACKED_VRAM;
    } else {
        event.command = spec->command;
        event_emit(run->sink, &(struct event){EVENT_RUN_STARTED, .run = event});
        run_command(run);
        event.ending =
            plan->pool.is_cut_short && plan->pool.stop == STOP_TIME_MAX ? RUN_TIMED_OUT : NULL;
    }
    run_conclude(run);
    empty_run_check(run);
    event_emit(run->sink, &(struct event){EVENT_RUN_FINISHED, .run = event});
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

/* Why the job as a whole is empty, or NULL. */
static const char *describe_emptiness(const struct runner *runner, const run_list *runs)
{
    const struct run_options *options = runner->options;
    if (runs->count == 0)
        return options->unaffected_runs > 0 ? NULL : "the set has no runs";
    if (runner->selected == 0 && options->rerun)
        return "nothing failed last time, so --rerun-failed selects no tests";
    if (runner->selected == 0 && options->filter)
        return runner->filter_hint ? str_format(runner->arena, FILTER_LEFT_NONE_MESSAGE " (%s)",
                                                runner->filter_hint)
                                   : FILTER_LEFT_NONE_MESSAGE;
    /* Only the merge can tell that of shards. */
    bool is_whole = !options->divider || options->divider->shard.count == 1;
    return is_whole && emptiness_of(&runner->count) == ALL_SKIPPED ? ALL_SKIPPED_MESSAGE : NULL;
}

static void conclude(struct runner *runner, const run_list *runs)
{
    const struct run_options *options = runner->options;
    notes_emit(&runner->notes, &runner->workspace.sink);
    if (runner->is_failing_fast || signals_stop_requested() ||
        (options->rerun && check_rerun(runner, runs)))
        return;
    const char *emptiness = describe_emptiness(runner, runs);
    if (emptiness)
        event_emit(&runner->workspace.sink,
                   &(struct event){
                       EVENT_NOTICE,
                       .notice = emptiness_notice(runner->arena, emptiness,
                                                  options->allow_empty ? ALLOW_EMPTY_OPTION : NULL,
                                                  "pass " ALLOW_EMPTY_OPTION)});
}

void runner_run(struct runner *runner, const run_list *runs)
{
    runner->notes.arena = runner->arena;
    for (size_t i = 0; i < runs->count; i++) {
        struct arena arena = {0};
        struct run run;
        run_init(&run, &arena, runner, &runs->items[i], (uint32_t)i);
        if (pool_is_stopped(&run.plan.pool) && run.plan.pool.stop == STOP_CANCELLED)
            run_give_up(&run, run.plan.pool.stop_reason);
        else if (!runner->workspace.directory)
            run_give_up(&run, "there is no test directory");
        else if (plan_is_wanted(runner->options, &runs->items[i]))
            perform(&run);
        arena_free(&arena);
    }
    conclude(runner, runs);
}
