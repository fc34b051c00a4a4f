#include "run/ctest_watched.h"

#include "base/bytes.h"
#include "ctest/output.h"
#include "ctest/tree.h"
#include "framework/gtest/observer.h"
#include "os/clock.h"

/* The listing leaves out a test that needs another -C. */
static struct watched *add_unlisted_test(struct watch *watch, const char *name)
{
    struct arena *arena = watch->turn->arena;
    struct ctest_test *test = ARENA_NEW(arena, struct ctest_test);
    struct program *program = ARENA_NEW(arena, struct program);
    *test = (struct ctest_test){.name = name, .skip_code = -1};
    *program =
        (struct program){.position = (uint32_t)watch->tests.count, .name = name, .test = test};
    return watch_add_test(watch, program);
}

static void junit_start(void *context, const char *name)
{
    struct watch *watch = context;
    struct watched *test = map_get(&watch->by_name, name);
    while (test && test->judged)
        test = test->next_namesake;
    watch->current = test ? test : add_unlisted_test(watch, name);
    arena_reset(&watch->scratch);
    hearing_open(&watch->hearing, &watch->scratch, watch->current->program);
    watch->output = excerpt_new(&watch->scratch, EXCERPT_HEAD, EXCERPT_TAIL);
    watch->output_is_cut = false;
}

static void junit_output(void *context, const char *bytes, size_t length)
{
    struct watch *watch = context;
    excerpt_add(&watch->output, bytes, length);
    hearing_read(&watch->hearing, bytes, length);
    watch->output_is_cut |= bytes_find(bytes, length, CTEST_CUT_NOTICE) != NULL;
}

static void claim_report(struct watch *watch, const struct program *program,
                         struct testimony *testimony)
{
    static const struct gtest_console unseen;
    struct turn *turn = watch->turn;
    lines_finish(&watch->hearing.lines);
    const struct gtest_console *console = gtest_console_of(watch->hearing.observer);
    testimony->report = gtest_collector_claim(
        watch->collector, &program->launch, testimony->output_is_cut ? &unseen : console,
        program->discovered.count ? program->discovered.items[0].case_name : NULL);
    /* Output that shows a good end beside no report may be a case's imitation of one. */
    testimony->report_was_due =
        gtest_collector_is_sure(watch->collector, &program->launch) &&
        (!console->finished ||
         (testimony->verdict.status == STATUS_PASSED && !watch->process.stop &&
          gtest_collector_is_obeyed(watch->collector, turn->session->supervisor, program->launch,
                                    turn_time_left(turn, turn->options->list_timeout))));
}

/* With known failures ctest's own summary would match, so only what -V shows of passes is scanned.
 */
static void scan_shown_output(struct watch *watch, const char *output)
{
    struct turn *turn = watch->turn;
    if (!watch->process.skips_regex || !turn->failure_regex || !turn->command.ctest.verbose ||
        turn->regex_fault)
        return;
    struct line_match match = line_regex_search(turn->failure_regex, output, strlen(output));
    if (match.answer != REGEX_NO_MATCH)
        turn->regex_fault = turn_describe_match(turn, turn->arena, match);
}

/* Under --repeat, ctest's report has only the last round. */
static void judge_earlier_rounds(struct watch *watch, outcome_list *outcomes)
{
    const struct watched *test = watch->current;
    bool ended_early = watched_runs_gtest(test) &&
                       gtest_collector_lacks_a_round(watch->collector, &test->program->launch,
                                                     test->passed_rounds);
    if (!ended_early && !test->failed_before)
        return;
    if (outcomes->count != 1)
        VEC_PUSH(&watch->scratch, outcomes, (struct outcome){0});
    struct outcome *last = VEC_LAST(outcomes);
    if (ended_early) {
        last->status = STATUS_CRASHED;
        last->message = "exited early in one round of ctest's --repeat";
    } else if (last->status == STATUS_PASSED) {
        last->status = STATUS_FLAKY;
        last->message = "failed, then passed under ctest's --repeat";
    }
}

static void junit_end(void *context, struct ctest_verdict verdict, double seconds)
{
    struct watch *watch = context;
    struct watched *test = watch->current;
    struct arena *scratch = &watch->scratch;
    test->judged = true;
    watch->ctest_failures += status_is_failure(verdict.status);
    if (verdict.status == STATUS_FAILED && !test->has_namesakes &&
        status_is_failure(test->progress.status)) {
        verdict.status = test->progress.status;
        verdict.message = str_or(verdict.message, test->progress.message);
    }
    struct testimony testimony = {.verdict = verdict,
                                  .seconds = seconds,
                                  .output = excerpt_text(&watch->output, scratch),
                                  .output_is_cut = watch->output_is_cut};
    if (watched_runs_gtest(test))
        claim_report(watch, test->program, &testimony);
    if (verdict.status == STATUS_PASSED)
        scan_shown_output(watch, testimony.output);
    if (test->reported_early && testimony.report && verdict.status == STATUS_PASSED &&
        !gtest_console_of(watch->hearing.observer)->failed_late)
        return;
    outcome_list outcomes = hearing_decide(&watch->hearing, &testimony);
    if (verdict.status == STATUS_PASSED)
        judge_earlier_rounds(watch, &outcomes);
    test->ran_no_case = outcomes.count == 0;
    watch_report(watch, test, &outcomes);
}

/* Without its output, a finished test is known only by its progress line and its report. */
static void report_from_progress(struct watch *watch, const struct watched *test)
{
    struct testimony testimony = {
        .verdict = test->progress, .seconds = test->seconds, .output_is_cut = true};
    hearing_open(&watch->hearing, &watch->scratch, test->program);
    if (watched_runs_gtest(test))
        claim_report(watch, test->program, &testimony);
    outcome_list outcomes = hearing_decide(&watch->hearing, &testimony);
    watch->ctest_failures += status_is_failure(test->progress.status);
    watch_report(watch, test, &outcomes);
    arena_reset(&watch->scratch);
}

static void report_unjudged(struct watch *watch, bool has_junit)
{
    struct turn *turn = watch->turn;
    const struct foreground *process = &watch->process;
    const char *reason =
        process->stop ? turn_stop_reason(turn, turn->arena) : "ctest did not run it";
    bool any_unjudged = false;
    VEC_EACH (entry, &watch->tests)
        any_unjudged |= !(*entry)->judged;
    if (any_unjudged && has_junit && ending_is_clean(&process->ending) &&
        ctest_tree_read(turn->arena, turn->command.ctest.directory).may_ignore_tests)
        return;
    VEC_EACH (entry, &watch->tests) {
        const struct watched *test = *entry;
        bool was_cut = test->started && process->stop == STOP_TIME_MAX;
        if (test->judged || test->reported_early)
            continue;
        if (test->has_progress)
            report_from_progress(watch, test);
        else
            watch_report_one(
                watch, test,
                (struct outcome){.status = was_cut ? STATUS_TIMEOUT : STATUS_NOT_RUN,
                                 .seconds = test->started ? clock_now() - test->began : 0,
                                 .message = reason});
    }
}

void watch_conclude(struct watch *watch, const char *junit, bool has_junit)
{
    static const struct ctest_junit_handlers handlers = {junit_start, junit_output, junit_end};
    struct turn *turn = watch->turn;
    const struct foreground *process = &watch->process;
    struct error err;
    lines_finish(&watch->lines);
    gtest_collector_sweep(watch->collector);
    if (has_junit && !ctest_read_junit(turn->arena, junit, &handlers, watch, &err)) {
        event_warning(&turn->session->sink, "ctest's report is damaged: %s", err.message);
        has_junit = false;
    }
    arena_reset(&watch->scratch);
    report_unjudged(watch, has_junit);
    if (turn->command.ctest.junit && !has_junit && watch->tests.count > 0)
        event_emit(
            &turn->session->sink,
            &(struct event){EVENT_REPORT_WANTED, .report = {.path = junit, .run = turn->position}});

    bool is_explained = process->stop || watch->tests.count == 0 ||
                        (watch->ctest_failures > 0 && !process->ending.signal);
    if (!ending_is_clean(&process->ending) && !is_explained)
        turn_report_run(
            turn, process->ending.signal ? STATUS_CRASHED : STATUS_FAILED,
            (struct detail){.message = str_format(turn->arena, "ctest %s",
                                                  ending_describe(turn->arena, &process->ending)),
                            .output = excerpt_text(&process->capture.excerpt, turn->arena),
                            .log = process->capture.log_path},
            0);
}
