#include "result/run.h"

#include "format/glob.h"
#include "os/clock.h"
#include "os/path.h"
#include "result/exclusions.h"
#include "result/reproduction.h"

void run_init(struct run *run, struct arena *arena, const struct run_options *options,
              struct workspace *workspace, struct totals *totals, const struct run_spec *spec,
              uint32_t position)
{
    *run = (struct run){.totals = totals, .sink = &workspace->sink, .position = position};
    plan_init(&run->plan, arena, options, workspace, spec,
              spec->time_max * options->timeout_factor);
    run->plan.pool.run = position;
}

/* Adds a command where none was made from the failure's process, or where that would pass. */
static void settle_commands(struct arena *arena, struct run *run, const struct program *program,
                            const struct test_case *test_case, const struct result *result,
                            struct detail *detail)
{
    if (result_verdict(result) != VERDICT_FAILED && result->status != STATUS_FLAKY) {
        detail->reproduce = detail->replay = NULL;
        return;
    }
    bool is_declared_failure =
        result->status == STATUS_UNEXPECTED_PASS || result->status == STATUS_SKIPPED;
    const struct outcome failure = {.status = result->status,
                                    .visibility =
                                        is_declared_failure ? SEEN_BY_JOB : detail->visibility};
    if (!detail->reproduce || is_declared_failure)
        detail->reproduce = reproduction_alone(arena, &run->plan, program, test_case, &failure);
}

static void account_for(const struct run *run, const char *program, const char *name)
{
    if (run->plan.options->rerun)
        rerun_account_for(run->plan.options->rerun, run->plan.spec->name, program, name);
}

static void stop_at_limit(struct run *run)
{
    struct workspace *workspace = run->plan.pool.workspace;
    size_t limit = run->plan.options->max_failures;
    if (limit == 0 || workspace->failures + workspace->foreseen_failures < limit)
        return;
    workspace->stop_reason = limit == 1 ? "stopped by --fail-fast" : "stopped by --max-fail";
    pool_cancel(&run->plan.pool, workspace->stop_reason);
}

void run_foresee_failure(struct run *run)
{
    run->plan.pool.workspace->foreseen_failures++;
    stop_at_limit(run);
}

static void count(struct run *run, const struct result *result)
{
    struct plan *plan = &run->plan;
    struct result for_job = *result;
    for_job.planned |= plan->spec->allow_empty;
    selection_count_add(&run->count, result);
    selection_count_add(&run->totals->count, &for_job);
    run->results++;

    enum verdict verdict = result_verdict(result);
    account_for(run, result->program, NULL);
    account_for(run, result->program, result->name);
    /* Such a result may stand for any number of cases. */
    if (!result->is_case && (verdict != VERDICT_PASSED || result->status == STATUS_SKIPPED))
        account_for(run, NULL, NULL);
    if (verdict != VERDICT_FAILED)
        return;
    run->failures++;
    run->totals->budget.is_red = true;
    plan->pool.workspace->failures++;
    stop_at_limit(run);
    if (plan->mode == MODE_CASES && plan->command.ctest.stop_on_failure)
        pool_cancel(&plan->pool, "stopped by ctest's --stop-on-failure");
}

static struct result emit(struct run *run, const struct program *program,
                          const struct test_case *test_case, struct result result,
                          struct detail *detail)
{
    struct arena scratch = {0};
    result.run = run->plan.spec->name;
    result.place.run = run->position;
    result.refused = excuses_refuse(&run->plan.excuses, result.status, detail->message);
    settle_commands(&scratch, run, program, test_case, &result, detail);
    result.detail = detail_is_empty(detail) ? NULL : detail;
    if (!result.provisional)
        count(run, &result);
    event_emit(run->sink, &(struct event){EVENT_RESULT, .result = result});
    arena_free(&scratch);
    result.detail = NULL;
    return result;
}

/* A wrapper's file, or a script's interpreter, says nothing of whose cases it runs. */
static void name_executable(struct run *run, const struct program *program)
{
    if (!program->framework || program->is_declared || program->framework->recognises_call ||
        program->launch.argv.count == 0)
        return;
    const struct executable executable = {
        program->name, path_program_name(run->plan.arena, program->launch.argv.items[0])};
    if (!str_equal(executable.name, program->name) &&
        (*map_counter(run->plan.arena, &run->named_programs, program->name))++ == 0)
        event_emit(run->sink, &(struct event){EVENT_EXECUTABLE, .executable = executable});
}

struct result run_report_case(struct run *run, const struct program *program,
                              const struct test_case *test_case, struct result result,
                              const char *remark)
{
    struct arena scratch = {0};
    struct detail detail = *result_detail(&result);
    const char *warning = NULL;
    name_executable(run, program);
    result.place.program = program->position;
    result.program = program->name;
    result.is_case = test_case != NULL;
    result.name = test_case ? test_case->name : NULL;
    result.type_param = test_case ? test_case->type_param : NULL;
    result.value_param = str_or(result.value_param, test_case ? test_case->value_param : NULL);
    result.tags = test_case ? test_case->tags : NULL;
    if (run->plan.excuses.known.rules.count > 0) {
        const struct case_names names = program_names_of(program, test_case);
        warning = excuses_apply(&scratch, &run->plan.excuses, &names, &result, &detail);
    }
    if (remark)
        detail.message = str_concat(&scratch, str_or(detail.message, ""), "\n", remark);
    result.name = str_or(result.name, program->name);
    result = emit(run, program, test_case, result, &detail);
    if (warning && !result.provisional)
        event_warning(run->sink, "%s", warning);
    arena_free(&scratch);
    return result;
}

struct result run_report(struct run *run, const struct program *program, struct result result)
{
    const struct test_case test_case = {
        .name = result.name, .type_param = result.type_param, .tags = result.tags};
    return run_report_case(run, program, result.name ? &test_case : NULL, result, NULL);
}

static void report_own(struct run *run, const struct outcome *outcome, const char *log)
{
    struct detail detail;
    struct result result = outcome_to_result(outcome, log, &detail);
    result.place = (struct place){.program = PLACE_OUTSIDE, .index = (uint32_t)run->own_results++};
    result.program = result.name = plan_name(&run->plan);
    result.started =
        (float)workspace_time(run->plan.pool.workspace, clock_now() - outcome->seconds);
    result.worker = outcome->seconds > 0;
    emit(run, NULL, NULL, result, &detail);
}

void run_report_regex_failure(struct run *run, const char *message, const char *log)
{
    if (!message || run->has_regex_failure)
        return;
    run->has_regex_failure = true;
    report_own(
        run,
        &(struct outcome){.status = STATUS_FAILED, .message = message, .visibility = SEEN_BY_JOB},
        log);
}

void run_report_judgement(struct run *run, const struct judgement *judgement, const char *log)
{
    VEC_EACH (outcome, &judgement->outcomes)
        if (!outcome->name)
            report_own(run, outcome, log);
    run_report_regex_failure(run, judgement->regex_failure, log);
}

void run_skip(struct run *run, const char *reason)
{
    report_own(run, &(struct outcome){.status = STATUS_SKIPPED, .message = reason, .planned = true},
               NULL);
}

void run_give_up(struct run *run, const char *reason)
{
    report_own(run, &(struct outcome){.status = STATUS_NOT_RUN, .message = reason}, NULL);
}

static void report_without_process(struct run *run, enum end_kind kind, const char *description)
{
    const struct judgement judgement =
        judge(run->plan.arena, &(struct evidence){.end = {kind, 0, description}});
    run_report_judgement(run, &judgement, NULL);
}

void run_fail_to_start(struct run *run, const char *message)
{
    if (pool_is_stopped(&run->plan.pool))
        run->plan.pool.is_cut_short = true;
    else
        report_without_process(run, END_NOT_STARTED, message);
}

void run_leave_out(struct run *run, const struct selection *selection)
{
    run->dropped++;
    run->elsewhere += selection->is_elsewhere;
    if (selection->is_elsewhere)
        account_for(run, NULL, NULL);
}

static void match_joined_patterns(struct run *run, const struct selection *selection)
{
    struct totals *totals = run->totals;
    struct arena *arena = totals->notes.arena;
    VEC_EACH (pattern, &run->plan.selector.filter->positive) {
        if (!strstr(*pattern, "::") || map_get(&totals->matched_patterns, *pattern))
            continue;
        if (!str_list_has(&totals->joined_patterns, *pattern))
            VEC_PUSH(arena, &totals->joined_patterns, str_copy(arena, *pattern));
        VEC_EACH (test_case, &selection->listing.catalog.cases)
            if (glob_match(*pattern, test_case->name) ||
                str_equal(*pattern, program_names_of(selection->program, test_case).test))
                map_intern(arena, &totals->matched_patterns, *pattern);
    }
}

size_t run_count_dropped(struct run *run, const struct selection *selection)
{
    const struct listing *listing = &selection->listing;
    size_t count = listing->catalog.cases.count;
    size_t dropped = 0;
    if (run->plan.selector.filter)
        match_joined_patterns(run, selection);
    for (size_t i = 0; i < count; i++) {
        if (!step_is_deliberate(selection->decisions[i].step))
            continue;
        dropped++;
        account_for(run, selection->program->name,
                    listing->is_stand_in ? NULL : listing->catalog.cases.items[i].name);
    }
    if (exclusions_emit(run->sink, &run->plan.selector, selection))
        name_executable(run, selection->program);
    run->dropped += dropped;
    return dropped;
}

void run_note_unchecked(struct run *run, const char *program, const char *reason)
{
    event_note(run->sink,
               "could not check that the other cases of %s exit with status 0 by themselves: %s",
               program, reason);
}

void run_conclude(struct run *run)
{
    const struct pool *pool = &run->plan.pool;
    if (!pool->is_cut_short)
        return;
    account_for(run, NULL, NULL);
    if (pool->stop == STOP_TIME_MAX && run->failures == 0)
        report_without_process(run, END_TIMEOUT, pool->stop_reason);
    else if (run->results == 0)
        report_without_process(run, END_CANCELLED, pool->stop_reason);
}
