#include "execute/plain.h"

#include "command/build_stamp.h"
#include "command/checker.h"
#include "execute/log_watch.h"
#include "execute/output_reader.h"
#include "journal/handover.h"
#include "judge/gpu_signs.h"
#include "judge/observation.h"
#include "plan/reuse.h"
#include "result/nested.h"
#include "result/result_files.h"
#include "task/gpu_roll.h"
#include "task/loop.h"
#include "task/task.h"

enum {
    SHELL_CANNOT_EXECUTE = 126,
    SHELL_NOT_FOUND = 127,
};

struct plain {
    struct run *run;
    const struct result_files *result_files;
    struct observation *observation;
    struct output_reader *reader; /* or NULL */
    str_list inner_journals;      /* as in result/nested.h, once the process is over */
    bool is_read;                 /* by plan_believes_output */
    side_file_list logs;
    struct log_watch watch;
    struct passes *passes; /* if it is watched for --reuse; else NULL */
    /* Why it failed when it was watched, or NULL. That is believed only if it fails unwatched too.
     */
    const char *watched_failure;
};

static void on_output(struct task *task, const char *bytes, size_t length)
{
    const struct plain *plain = task->context;
    observation_read(plain->observation, bytes, length);
    if (plain->reader)
        output_reader_read(plain->reader, bytes, length);
}

/* They stand beside the command's own result, which still rests on its status and the regex. */
static void report_visible_failures(const struct plain *plain, const struct task *task,
                                    outcome_list failures, const struct nested_report *inner)
{
    struct run *run = plain->run;
    const struct program *program = run->plan.programs.items[0].program;
    VEC_EACH (failure, &failures) {
        bool is_inner =
            failure->name ? map_get(&inner->names, failure->name) != NULL : inner->is_red;
        if (is_inner && !failure->sanitizer_report)
            continue;
        struct detail detail;
        struct result result = outcome_to_result(failure, task->log.path, &detail);
        result.place.index = (uint32_t)(failure - failures.items);
        detail.visibility = task->end.kind == END_SUCCESS ? SEEN_BY_JOB : SEEN_BY_STATUS;
        run_report(run, program, result);
    }
}

static struct nested_report conclude(const struct plain *plain, const struct task *task,
                                     const struct evidence *evidence)
{
    struct nested nested = {.journals = plain->inner_journals, .evidence = *evidence};
    if (nested.journals.count == 0)
        return (struct nested_report){.judgement = judge(task->arena, evidence)};
    /* The output is mostly the inner rtest's account of its cases. */
    if (plain->run->plan.spec->failure_regex_is_default)
        nested.evidence.matches = (match_list){0};
    return nested_report(task->arena, plain->run, plain->run->plan.programs.items[0].program,
                         &nested, task->log.path);
}

static void add_reports(struct plain *plain, const struct task *task,
                        const sanitizer_reports *printed, sanitizer_reports *reports)
{
    VEC_EACH (report, printed)
        VEC_PUSH(task->arena, reports, *report);
    const str_list paths = log_watch_look(&plain->watch, &plain->logs);
    VEC_EACH (path, &paths) {
        const sanitizer_reports logged =
            log_watch_read(task, *path, *path, !plain->run->plan.command.is_checked);
        if (!plain->is_read || handover_has_log(task->handover, *path))
            continue;
        VEC_EACH (report, &logged)
            VEC_PUSH(task->arena, reports, *report);
    }
}

static void tell_gpu(const struct task *task, const struct judgement *judgement)
{
    struct workspace *workspace = task->pool->workspace;
    VEC_EACH (outcome, &judgement->outcomes)
        gpu_health_see(
            &workspace->gpus, task->gpu,
            (struct gpu_event){outcome->status,
                               status_is_failure(outcome->status) && gpu_hang_shows(outcome), true,
                               task->started, task->started + task->seconds});
    gpu_roll_announce(workspace);
}

/* The words for its first failure, or NULL. An inner rtest's failures show in the status. */
static const char *find_failure(const struct plain *plain, const struct task *task,
                                const struct evidence *evidence, const outcome_list *visible)
{
    if (plain->inner_journals.count > 0 && evidence->end.kind == END_SUCCESS)
        return NULL;
    const struct judgement judgement = judge(task->arena, evidence);
    VEC_EACH (outcome, &judgement.outcomes)
        if (outcome->status != STATUS_PASSED)
            return str_or(outcome->message, "a failure");
    return visible->count > 0 ? str_or(visible->items[0].message, "a failure")
                              : judgement.regex_failure;
}

static void keep_passes(struct run *run, struct passes *passes)
{
    plan_keep_passes(&run->totals->notes, &run->plan, run->plan.programs.items[0].program, passes,
                     false, true);
}

/* Returns whether the process counts. */
static bool take_watched(struct plain *plain, const struct task *task,
                         const struct evidence *evidence, const outcome_list *visible)
{
    struct plan *plan = &plain->run->plan;
    const char *failure = find_failure(plain, task, evidence, visible);
    if (failure) {
        bool stands = task->stop || evidence->end.kind == END_NOT_STARTED ||
                      evidence->sanitizer_reports.count > 0 ||
                      (task->ending.footprint && task->ending.footprint->has_changed_input);
        plain->watched_failure = stands ? NULL : str_copy(plan->arena, failure);
        return stands;
    }
    const struct footprint *footprint =
        plain->inner_journals.count > 0 ? &reuse_inner_rtest : task->ending.footprint;
    struct kept_case own = {{.name = NULL}, CASE_MARK_PASSED};
    if (footprint)
        passes_add(plain->passes, footprint, &(kept_case_list){&own, 1, 1});
    keep_passes(plain->run, plain->passes);
    return true;
}

static void excuse_watched_failure(const struct plain *plain, struct arena *arena,
                                   const struct judgement *judgement)
{
    VEC_EACH (outcome, &judgement->outcomes) {
        if (outcome->status != STATUS_PASSED)
            continue;
        outcome->status = STATUS_FLAKY;
        outcome->cause = CAUSE_TRACING;
        outcome->message = str_concat(arena, RUN_WATCH_EXCUSE, plain->watched_failure, "");
    }
}

static void on_end(struct task *task)
{
    struct plain *plain = task->context;
    struct run *run = plain->run;
    const struct plan *plan = &run->plan;
    struct evidence evidence = observation_conclude(plain->observation, NULL);
    evidence.end = task->end;
    evidence_name_missing_library(task->arena, &evidence, &task->launch);
    evidence.seconds = task->seconds;
    evidence.last_moment = task_last_moment(task);
    const struct output_findings found = plain->reader
                                             ? output_reader_finish(plain->reader, &task->end)
                                             : (struct output_findings){0};
    if (task->handover)
        plain->inner_journals = handover_journals(task->arena, task->handover);
    add_reports(plain, task, &found.reports, &evidence.sanitizer_reports);
    /* The command of an inner rtest does not name the programs that it runs. */
    task_emit_record(task, PROCESS_TESTS, 0,
                     plain->inner_journals.count > 0
                         ? NULL
                         : build_stamp_of(task->arena, &plan->programs.items[0].program->launch,
                                          plan->pool.workspace->started));
    if (plan->command.missing &&
        (task->end.status == SHELL_NOT_FOUND || task->end.status == SHELL_CANNOT_EXECUTE))
        evidence.end = (struct process_end){
            END_NOT_STARTED, 0, command_describe_missing(task->arena, plan->spec, &plan->command)};
    if (evidence.end.kind != END_NOT_STARTED)
        notes_read_program(&run->totals->notes, plan, plan->programs.items[0].program,
                           plain->inner_journals.count > 0);
    if (plan->spec->results.count > 0 && evidence.end.kind != END_NOT_STARTED) {
        result_files_judge_run(run, result_files_read(task->arena, plain->result_files), &evidence,
                               task->log.path);
    } else {
        evidence.matches = found.matches.count > 0 ? found.matches : evidence.matches;
        if (plain->passes && !take_watched(plain, task, &evidence, &found.failures))
            return;
        const struct nested_report report = conclude(plain, task, &evidence);
        if (plain->watched_failure && found.failures.count == 0 && !report.judgement.regex_failure)
            excuse_watched_failure(plain, task->arena, &report.judgement);
        report_visible_failures(plain, task, found.failures, &report);
        run_report_judgement(run, &report.judgement, task->log.path);
        tell_gpu(task, &report.judgement);
    }
}

/* The command is one process, so its logs can keep their names. */
static void watch_logs(struct plain *plain, struct task *task, const struct command *command)
{
    struct arena *arena = task->arena;
    const side_file_list *own = &command->channels.logs;
    plain->logs = own->count > 0 ? *own : side_files_logs(arena, &task->launch, task->launchers);
    plain->watch.arena = arena;
    log_watch_look(&plain->watch, &plain->logs);
    if (!plain->is_read)
        return;
    VEC_EACH (question, &command->channels.questions)
        checker_ask_valgrinds(arena, &task->launch.env, *question);
}

/* Returns the `watched_failure` that it leaves. */
static const char *run_once(struct run *run, struct passes *passes, const char *watched_failure)
{
    static const struct task_type type = {
        .output = on_output, .end = on_end, .capture = task_capture_all};
    struct plan *plan = &run->plan;
    const struct command *command = &plan->command;
    const struct program *program = plan->programs.items[0].program;
    bool is_read = plan_believes_output(plan, program);
    /* Only the reader can tell which lines belong to cases, which the default regex spares. */
    const struct failure_regex regex = plan_failure_regex(plan);
    const struct failure_regex none = {0};
    struct plain plain = {.run = run,
                          .result_files = result_files_watch(plan->arena, &plan->spec->results,
                                                             plan->pool.workspace->directory),
                          .is_read = is_read,
                          .passes = passes,
                          .watched_failure = watched_failure};
    if (is_read && plan->spec->results.count == 0 && !command->is_other_script)
        plain.reader =
            output_reader_create(plan->arena, plan_intent_of(plan, program) == INTENT_RETRIES,
                                 regex.is_default ? regex : none);
    plain.observation = observation_create(plan->arena, NULL, OUTPUT_LIVE,
                                           plain.reader && regex.is_default ? none : regex);
    plain.observation->seeks_reports = is_read && !plain.reader;
    struct task *task =
        task_create(&plan->pool, &type, plan->spec->name, (struct demand){0}, &command->launch);
    task->context = &plain;
    if (plain.reader)
        task->handover = handover_offer(task->arena, task->scratch, false, &task->launch.env);
    task->launchers = &command->launchers;
    watch_logs(&plain, task, command);
    if (passes)
        task->launch.watched = reuse_watch_request(task->arena, plan->pool.workspace->scratch);
    loop_run_as_written(task);
    return plain.watched_failure;
}

void plain_run(struct run *run)
{
    struct plan *plan = &run->plan;
    const struct command *command = &plan->command;
    struct selection *selection = plan->programs.items;
    if (!command->launch.path) {
        run_fail_to_start(run, command->missing
                                   ? command_describe_missing(plan->arena, plan->spec, command)
                                   : "the command names no program");
        return;
    }
    struct passes *passes = plan_open_passes(plan->arena, plan, selection, SPLIT_NONE);
    struct outcome pass =
        plan_reused_pass(passes ? passes_find_whole(passes, &(kept_case_list){0}) : 0);
    if (pass.reused > 0) {
        run_report_judgement(run, &(struct judgement){.outcomes = {&pass, 1, 1}}, NULL);
        return;
    }
    if (!passes)
        keep_passes(run, NULL);
    const char *failure = run_once(run, passes, NULL);
    if (!failure)
        return;
    event_notice(run->sink, VERDICT_PASSED,
                 "running %s again, to see whether --reuse's watch caused its failure",
                 plan_name(plan));
    run_once(run, NULL, failure);
}
