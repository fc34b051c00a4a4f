#include "execute/ctest_evidence.h"

#include "base/bytes.h"
#include "ctest/output.h"
#include "discover/cases.h"
#include "execute/batch_run.h"
#include "execute/test_output.h"
#include "journal/handover.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/tool.h"
#include "result/result_files.h"
#include "schedule/packing.h"

/* Goes through the tests when ctest is over. */
struct reader {
    struct ctest_call *call;
    size_t failures; /* by ctest's account */
    size_t unlisted;
    double started; /* ctest, by clock_wall */
    bool has_read_log;
    struct map outputs;  /* by ctest_logged_outputs */
    struct map claimed;  /* the journals that some test's output names */
    struct map listings; /* for discover_cases_of_test */

    /* Of the test at hand. */
    struct arena scratch;
    struct watched_test *test; /* NULL if it is of no interest */
    struct observation *observation;
    struct buffer output; /* as much as ctest keeps */
    struct process_log log;
    bool output_is_cut;
    str_list inner_journals; /* that its output names, if their results count */
};

static struct collector *collector_of(const struct ctest_call *call, const struct program *program)
{
    for (size_t i = 0; i < frameworks.count; i++)
        if (frameworks.items[i] == program->framework)
            return call->collectors[i];
    return NULL;
}

struct watched_test *ctest_call_add_test(struct ctest_call *call, struct workload *program)
{
    struct arena *arena = call->task->arena;
    const struct program *spec = program->roster->program;
    struct watched_test *test = ARENA_NEW(arena, struct watched_test);
    test->program = program;
    test->result_files = result_files_watch_test(arena, spec);
    VEC_PUSH(arena, &call->tests, test);

    struct watched_test *last = map_get(&call->by_name, spec->test->name);
    if (!last)
        map_put(arena, &call->by_name, spec->test->name, test);
    while (last && last->next_namesake)
        last = last->next_namesake;
    if (last) {
        last->next_namesake = test;
        last->has_namesakes = test->has_namesakes = true;
    }
    ctest_logs_expect(call->logs, spec, plan_believes_output(&call->run->plan, spec));
    struct collector *collector = collector_of(call, spec);
    if (collector)
        spec->framework->collector->expect(collector, &spec->launch);
    return test;
}

static void mark_ended(const struct ctest_call *call, const struct watched_test *test)
{
    const struct program *program = test->program->roster->program;
    struct collector *collector = collector_of(call, program);
    if (collector && program->framework->collector->end)
        program->framework->collector->end(collector, &program->launch);
}

static void sweep(const struct ctest_call *call)
{
    for (size_t i = 0; i < frameworks.count; i++)
        if (call->collectors[i] && frameworks.items[i]->collector->sweep)
            frameworks.items[i]->collector->sweep(call->collectors[i]);
}

void ctest_call_sweep(const struct ctest_call *call, const struct watched_test *ended)
{
    mark_ended(call, ended);
    sweep(call);
}

/* A tree can have a great many tests, so each program takes memory only from here on. */
static struct batch batch_of(const struct ctest_call *call, struct watched_test *test)
{
    if (!test->batch) {
        const struct batch batch = call->client->begin(test->program);
        test->batch = arena_copy(call->task->arena, &batch, sizeof batch);
    }
    return *test->batch;
}

static struct batch_run *begin_batch_run(struct arena *arena, const struct ctest_call *call,
                                         struct watched_test *test)
{
    struct batch_run *batch_run =
        batch_run_begin(arena, test->program, batch_of(call, test), call->client->sink);
    batch_run->origin = (struct origin){.log = call->task->log.path, .worker = test->slot};
    batch_run->trial.started = test->started;
    batch_run->trial.asked.ordering = (struct ordering){ORDER_OWN, 0};
    return batch_run;
}

/* The output may yet show a failure, which then takes the place of a pass. */
static bool report_passes(struct ctest_call *call, struct watched_test *test)
{
    const struct program *program = test->program->roster->program;
    struct collector *collector = collector_of(call, program);
    if (!collector || !program->framework->collector->peek || !program_leaves_a_report(program) ||
        test->has_namesakes || test->verdict.status != STATUS_PASSED ||
        program_is_judged_whole(program) || program->kind == PROGRAM_DISCOVERED ||
        program_is_checked(program) || call->run->plan.command.ctest.repeats)
        return false;
    const char *report = program->framework->collector->peek(collector, &program->launch);
    if (!report)
        return false;
    struct arena scratch = {0};
    struct observation *observation = observation_create(
        &scratch, program->framework, OUTPUT_RECORDED, (struct failure_regex){0});
    observation->report_early = batch_run_report_early;
    struct batch_run *batch_run = observation->context = begin_batch_run(&scratch, call, test);
    batch_run->origin.has_passed = true;
    bool has_any = observation_conclude(observation, report).reported_cases > 0;
    arena_free(&scratch);
    return has_any;
}

void ctest_call_report_early(struct ctest_call *call, struct watched_test *test)
{
    const struct program *program = test->program->roster->program;
    if (test->was_stopped || report_passes(call, test))
        return;
    const struct outcome outcome = {
        .name = program->kind == PROGRAM_DISCOVERED ? program->discovered.items[0].case_name : NULL,
        .status = test->verdict.status,
        .seconds = test->seconds,
        .message = test->verdict.message,
        .provisional = true};
    struct detail detail;
    struct result result = outcome_to_result(&outcome, call->task->log.path, &detail);
    result.worker = test->slot;
    result.started = (float)workspace_time(call->run->plan.pool.workspace, test->started);
    run_report(call->run, program, result);
}

/* Returns the journals that a test's output names. */
static str_list claim_journals(struct reader *reader, const char *output, size_t length)
{
    const struct task *task = reader->call->task;
    const str_list journals =
        handover_journals_named(&reader->scratch, task->handover, output, length);
    VEC_EACH (journal, &journals)
        map_intern(task->arena, &reader->claimed, *journal);
    return journals;
}

static void open_test(struct reader *reader, struct watched_test *test)
{
    arena_reset(&reader->scratch);
    reader->test = test;
    reader->output = buffer_new(&reader->scratch);
    reader->log = (struct process_log){0};
    reader->output_is_cut = false;
}

/* A listing gives the exact names of the cases that failed, and shows whether a silent program has
 * any. ctest's own task has ended, so it has a pool to itself. */
static void list_if_needed(struct reader *reader, const struct ctest_verdict *verdict)
{
    struct plan *plan = &reader->call->run->plan;
    struct roster *roster = reader->test->program->roster;
    const struct program *program = roster->program;
    if (!program->framework || !program->framework->needs_listing || program->fault ||
        program_is_disabled(program) || reader->test->batch || pool_is_stopped(&plan->pool) ||
        !(reader->test->failed_before ||
          test_output_needs_listing(&reader->scratch, roster, verdict, &reader->output)))
        return;
    struct pool pool = pool_create(reader->call->task->arena, plan->pool.workspace, 0);
    pool.run = plan->pool.run;
    discover_cases_of_test(
        &pool, roster->selection, &reader->listings,
        pool_time_left(&plan->pool, plan_limits(plan, program, NULL).list_timeout));
}

/* From ctest's log, for a test that its JUnit file lacks or that ran several times; or NULL. */
static const str_list *logged_rounds(struct reader *reader)
{
    const struct ctest_call *call = reader->call;
    if (!reader->has_read_log)
        reader->outputs = ctest_logged_outputs(call->task->arena,
                                               plan_ctests_home(&call->run->plan), reader->started);
    reader->has_read_log = true;
    return reader->test->has_namesakes
               ? NULL
               : map_get(&reader->outputs, reader->test->program->roster->program->test->name);
}

static bool start_again(void *context, struct launch *launch)
{
    struct reader *reader = context;
    struct plan *plan = &reader->call->run->plan;
    struct workspace *workspace = plan->pool.workspace;
    const struct wrapping wrapping = {workspace_scratch(workspace, &reader->scratch),
                                      .skips_checkers = true};
    struct buffer output = buffer_new(&reader->scratch);
    struct error ignored;
    return !pool_is_stopped(&plan->pool) &&
           launchers_wrap(&reader->scratch, &reader->test->program->roster->program->launchers,
                          &wrapping, launch, &ignored) &&
           tool_run(workspace->supervisor, launch, plan_tool_time(plan), &output, &ignored);
}

static struct collected collect(struct reader *reader, const struct ctest_verdict *verdict)
{
    const struct program *program = reader->test->program->roster->program;
    struct collector *collector = collector_of(reader->call, program);
    /* Such a framework may print nothing until its end, but its listing shows that it starts. */
    if (program->framework && program->framework->needs_listing)
        return (struct collected){.never_begins = !roster_is_listed(reader->test->program->roster)};
    if (!program->framework || !collector || !program_leaves_a_report(program))
        return (struct collected){.never_begins = true};
    const struct finished_test finished = {
        .launch = &program->launch,
        .observer = reader->observation->observer,
        .only_case =
            program->kind == PROGRAM_DISCOVERED ? program->discovered.items[0].case_name : NULL,
        .output_is_cut = reader->output_is_cut,
        .passed = verdict->status == STATUS_PASSED,
        .passed_rounds = reader->test->passed_rounds,
        .starter = {start_again, reader},
    };
    return program->framework->collector->collect(collector, &finished);
}

static struct evidence gather(struct reader *reader, const struct ctest_verdict *verdict,
                              double seconds)
{
    struct roster *roster = reader->test->program->roster;
    bool is_scanned = !reader->call->own_output->scanner.failure_regex.regex;
    list_if_needed(reader, verdict);
    const struct batch batch = batch_of(reader->call, reader->test);
    reader->observation =
        test_output_observe(&reader->scratch, roster, &batch.asked,
                            is_scanned ? plan_failure_regex_for(roster->plan, roster->program)
                                       : (struct failure_regex){0},
                            &reader->output, reader->inner_journals.count > 0);
    const struct collected collected = collect(reader, verdict);
    struct evidence evidence = observation_conclude(reader->observation, collected.report);
    evidence.end =
        reader->test->was_stopped ? reader->call->task->end : process_end_by_ctest(verdict);
    evidence.ctest = reader->test->was_stopped ? NULL : verdict;
    evidence.seconds = evidence.open_seconds = seconds;
    VEC_EACH (outcome, &evidence.cases)
        evidence.open_seconds = MAX(evidence.open_seconds - outcome->seconds, 0);
    evidence.last_moment = capture_findings(reader->test->round.capture);
    evidence.hides_start = !collected.never_begins;
    evidence.output_is_cut = reader->output_is_cut;
    evidence.report_was_due = collected.report_was_due;
    evidence.lacks_a_round = collected.lacks_a_round;
    evidence.failed_before = reader->test->failed_before;
    const str_list *rounds = roster->plan->command.ctest.repeats ? logged_rounds(reader) : NULL;
    for (size_t i = 0; rounds && i < rounds->count; i++)
        claim_journals(reader, rounds->items[i], strlen(rounds->items[i]));
    test_output_add_rounds(&reader->scratch, roster, &batch.asked, rounds,
                           reader->call->task->handover, &evidence);
    evidence.sums_up_passes = reader->call->run->plan.mode == MODE_AS_WRITTEN &&
                              reader->test->program->finished == 0 &&
                              program_leaves_a_report(reader->test->program->roster->program);
    return evidence;
}

static void close_test(const struct ctest_call *call, struct watched_test *test)
{
    test->state = WATCHED_JUDGED;
    if (!call->is_follow_up)
        call->client->end(test->program, false);
}

static void note_missed_capture(const struct ctest_call *call, const struct watched_test *test)
{
    struct workspace *workspace = call->task->pool->workspace;
    const struct capture *sample = test->round.capture;
    if (sample ? capture_leaves_questions(sample) : capture_is_wanted(workspace, OCCASION_TIMEOUT))
        capture_note_lack(
            workspace, sample ? "only the host's stacks of a hang" : "no stacks of a hang",
            "real ctest ended the test first; with rtest's -j, rtest ends tests itself");
}

static void judge_test(struct reader *reader, struct ctest_verdict verdict, double seconds)
{
    struct ctest_call *call = reader->call;
    struct watched_test *test = reader->test;
    if (verdict.status == STATUS_TIMEOUT && !test->was_paused && !test->round.has_overrun)
        note_missed_capture(call, test);
    verdict = ctest_test_explain(test->program->roster->program->test, verdict);
    if (test->round.dialog.cause)
        verdict =
            (struct ctest_verdict){.status = STATUS_CRASHED, .message = test->round.dialog.cause};
    const str_list journals = claim_journals(reader, reader->output.data, reader->output.length);
    reader->inner_journals =
        plan_takes_inner_results(&call->run->plan, test->program->roster->program) ? journals
                                                                                   : (str_list){0};
    struct evidence evidence = gather(reader, &verdict, seconds);
    if (verdict.status == STATUS_TIMEOUT && test->was_paused) {
        test->program->first_runs -= !batch_of(call, test).trial;
        packing_add_batch(test->program, batch_of(call, test));
        event_notice(call->run->sink, VERDICT_PASSED,
                     "%s runs again, since ctest timed it out while rtest was paused",
                     test->program->roster->program->test->name);
    } else {
        struct batch_run *batch_run = begin_batch_run(&reader->scratch, call, test);
        batch_run->own_log = reader->log.path;
        batch_run->result_files = test->result_files;
        batch_run->inner_journals = reader->inner_journals;
        ctest_logs_add_reports(call->logs, test->program->roster->program, &reader->scratch,
                               &evidence.sanitizer_reports);
        batch_run->has_fault_signal = verdict.status == STATUS_CRASHED;
        batch_run->trial.hit_limit = verdict.status == STATUS_TIMEOUT;
        batch_run_conclude(batch_run, evidence);
    }
    close_test(call, test);
}

static void junit_start(void *context, const char *name)
{
    struct reader *reader = context;
    struct watched_test *test = map_get(&reader->call->by_name, name);
    while (test && test->state == WATCHED_JUDGED)
        test = test->next_namesake;
    if (!test && !reader->call->is_follow_up) {
        struct run *run = reader->call->run;
        uint32_t position = (uint32_t)(run->plan.programs.count + reader->unlisted++);
        test = ctest_call_add_test(reader->call,
                                   reader->call->client->add_unlisted(run, name, position));
    }
    /* ctest may start another test in the moment that it has after a stop. */
    open_test(reader, test && test->is_too_late ? NULL : test);
}

static void junit_output(void *context, const char *bytes, size_t length)
{
    struct reader *reader = context;
    buffer_add_bytes(&reader->output, bytes, length);
    if (reader->test && length > 0)
        workspace_log(reader->call->task->pool->workspace, &reader->scratch, &reader->log,
                      reader->test->program->roster->program->test->name, bytes, length);
    reader->output_is_cut |= bytes_find(bytes, length, CTEST_CUT_NOTICE) != NULL;
}

static void junit_end(void *context, struct ctest_verdict verdict, double seconds)
{
    struct reader *reader = context;
    const struct watched_test *test = reader->test;
    reader->failures += status_is_failure(verdict.status);
    workspace_close_log(reader->call->task->pool->workspace, &reader->log);
    if (!test) {
        claim_journals(reader, reader->output.data, reader->output.length);
        return;
    }
    if (verdict.status == STATUS_FAILED && !test->has_namesakes &&
        status_is_failure(test->verdict.status)) {
        verdict.status = test->verdict.status;
        verdict.message = str_or(verdict.message, test->verdict.message);
        verdict.cause = verdict.cause ? verdict.cause : test->verdict.cause;
    }
    judge_test(reader, verdict, seconds);
}

/* For a test that ctest's file lacks. */
static void judge_without_file(struct reader *reader, struct watched_test *test)
{
    struct ctest_call *call = reader->call;
    const struct task *task = call->task;
    open_test(reader, test);
    if (test->state == WATCHED_ENDED) {
        const str_list *rounds = logged_rounds(reader);
        const char *output = rounds ? *VEC_LAST(rounds) : NULL;
        reader->output_is_cut = !output;
        junit_output(reader, str_or(output, ""), strlen(str_or(output, "")));
        workspace_close_log(task->pool->workspace, &reader->log);
        reader->failures += status_is_failure(test->verdict.status);
        judge_test(reader, test->verdict, test->seconds);
        return;
    }
    if (test->state == WATCHED_RUNNING && task->stop == STOP_TIME_MAX) {
        batch_run_conclude(begin_batch_run(&reader->scratch, call, test),
                           (struct evidence){.end = task->end,
                                             .seconds = clock_now() - test->started,
                                             .last_moment = capture_findings(test->round.capture)});
    } else {
        batch_run_refuse(test->program, batch_of(call, test), call->client->sink,
                         task->stop ? task->end.description : "ctest did not run it");
    }
    close_test(call, test);
}

static void judge_the_rest(struct reader *reader, bool has_junit)
{
    struct ctest_call *call = reader->call;
    const struct plan *plan = &call->run->plan;
    bool has_any = false;
    VEC_EACH (test, &call->tests)
        has_any |= (*test)->state != WATCHED_JUDGED;
    bool are_ignored = has_any && has_junit && !call->is_follow_up &&
                       call->task->end.kind == END_SUCCESS &&
                       ctest_tree_read(plan->arena, plan->command.ctest.directory).may_ignore_tests;
    VEC_EACH (test, &call->tests) {
        if ((*test)->state != WATCHED_JUDGED && are_ignored)
            call->client->end((*test)->program, true);
        else if ((*test)->state != WATCHED_JUDGED)
            judge_without_file(reader, *test);
    }
}

static void fail_for_report_in_round(const struct run *run, struct arena *arena,
                                     const str_list *journals)
{
    const char *head = nested_find_sanitizer_report(arena, journals, &(sanitizer_reports){0});
    if (head)
        event_notice(run->sink, VERDICT_FAILED,
                     "a sanitizer reported under an rtest inside ctest: %.*s",
                     (int)strcspn(head, "\n"), head);
}

/* The line that names a journal is lost if a script hides it, or if ctest is stopped. Its results
 * then count without a test, unless they may be those of a test or a round that is allowed to fail.
 */
static void report_unclaimed_journals(const struct reader *reader)
{
    const struct ctest_call *call = reader->call;
    struct run *run = call->run;
    struct arena *arena = call->task->arena;
    const str_list journals = handover_journals(arena, call->task->handover);
    struct nested nested = {.evidence.end.kind = END_UNKNOWN};
    VEC_EACH (journal, &journals)
        if (!map_get(&reader->claimed, *journal))
            VEC_PUSH(arena, &nested.journals, *journal);
    if (nested.journals.count == 0 || call->is_follow_up)
        return;
    bool is_wanted = false;
    bool is_in_doubt = false;
    VEC_EACH (test, &call->tests) {
        const struct program *program = (*test)->program->roster->program;
        bool takes_results = plan_takes_inner_results(&run->plan, program);
        is_wanted |= takes_results;
        is_in_doubt |= !takes_results && !program->framework;
    }
    const struct program owner = {.kind = PROGRAM_COMMAND,
                                  .position =
                                      (uint32_t)(run->plan.programs.count + reader->unlisted),
                                  .name = run->plan.spec->name};
    if (is_wanted && is_in_doubt)
        event_warning(run->sink, "the results of an rtest inside ctest are left out, since no "
                                 "test's output shows whose they are; -j1 tells");
    else if (is_wanted && run->plan.command.ctest.repeats)
        fail_for_report_in_round(run, arena, &nested.journals);
    else if (is_wanted)
        nested_report(arena, run, &owner, &nested, call->task->log.path);
}

/* ctest is a tool like any other, whose failed tests must explain its exit status. */
static void judge_ctest(const struct reader *reader)
{
    const struct ctest_call *call = reader->call;
    const struct task *task = call->task;
    struct evidence evidence = observation_conclude(call->own_output, NULL);
    bool has_enabled_test = false;
    VEC_EACH (test, &call->tests)
        has_enabled_test |= !program_is_disabled((*test)->program->roster->program);
    evidence.conclusion = &CONCLUSION_OF_A_TOOL;
    evidence.end = task->end;
    if (task->end.kind != END_NOT_STARTED)
        evidence.end.description = str_concat(task->arena, "ctest ", task->end.description, "");
    /* The run says for itself that it was stopped, or that it is empty. */
    if (task->stop || (!has_enabled_test && task->end.kind == END_FAILURE))
        evidence.end.kind = END_UNKNOWN;
    if (reader->failures > 0)
        VEC_PUSH(task->arena, &evidence.cases,
                 (struct outcome){.name = "", .status = STATUS_FAILED});
    const struct judgement judgement = judge(task->arena, &evidence);
    run_report_judgement(call->run, &judgement, task->log.path);
}

void ctest_call_conclude(struct ctest_call *call)
{
    static const struct ctest_junit_handlers handlers = {junit_start, junit_output, junit_end};
    struct run *run = call->run;
    struct reader reader = {.call = call, .started = clock_wall() - call->task->seconds};
    bool has_junit = fs_modified(call->junit) != call->old_junit;
    struct error err;
    VEC_EACH (test, &call->tests)
        mark_ended(call, *test);
    sweep(call);
    if (has_junit && !ctest_read_junit(call->task->arena, call->junit, &handlers, &reader, &err)) {
        event_warning(run->sink, "ctest's report is damaged: %s", err.message);
        has_junit = false;
        workspace_close_log(call->task->pool->workspace, &reader.log);
    }
    judge_the_rest(&reader, has_junit);
    report_unclaimed_journals(&reader);
    if (call->junit == run->plan.command.ctest.junit && !has_junit && call->tests.count > 0)
        event_emit(run->sink,
                   &(struct event){EVENT_REPORT_WANTED,
                                   .report = {.path = call->junit, .run = run->position}});
    judge_ctest(&reader);
    arena_free(&reader.scratch);
}
