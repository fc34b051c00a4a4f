#include "run/ctest_watch.h"

#include "framework/ctest_output.h"
#include "framework/ctest_tree.h"
#include "framework/gtest.h"
#include "framework/gtest_observer.h"
#include "framework/gtest_spool.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "run/foreground.h"
#include "run/reconcile.h"

#define OUTPUT_SIZE "16777216"
#define CUT_NOTICE "test output was removed since it exceeds the threshold"

/* ctest's JUnit file is the authority, but it comes only at the end. Its progress lines, which a
 * test can imitate, say what kind of failure it was, and stand in if the file never comes. */
struct watched {
    const struct program *program;
    struct watched *next_namesake;
    bool has_namesakes;
    bool started;
    bool has_progress;
    bool failed_before; /* under --repeat */
    size_t passed_rounds;
    bool reported_early;
    bool judged;
    bool ran_no_case;
    struct ctest_verdict progress;
    double began;
    double seconds;
    uint16_t lane;
};

struct watch {
    struct turn *turn;
    struct foreground process;
    struct gtest_spool *spool;
    struct lines lines;
    VEC(struct watched *) tests;
    struct map by_name;
    struct map by_number;
    VEC(struct watched *) lanes; /* the test that each of ctest's slots now runs, or NULL */
    size_t ctest_failures;

    /* The test that is being read from the JUnit file. */
    struct arena scratch;
    struct watched *current;
    struct hearing hearing;
    struct excerpt output;
    bool output_is_cut;
};

static bool runs_gtest(const struct watched *test)
{
    return test->program->framework == &gtest_framework;
}

static void report(struct watch *watch, const struct watched *test, const outcome_list *outcomes)
{
    struct turn *turn = watch->turn;
    uint32_t index = 0;
    double at = test->began;
    VEC_EACH (outcome, outcomes) {
        struct detail detail;
        struct result result = outcome_to_result(outcome, watch->process.capture.log_path, &detail);
        result.place.index = outcome->name || outcomes->count == 1 ? index : PLACE_OUTSIDE + index;
        result.worker = test->lane;
        result.started = (float)(at - turn->session->started);
        result.cold = false; /* what the start cost is not known here */
        turn_report(turn, test->program, result);
        at += outcome->seconds;
        index++;
    }
}

static void report_one(struct watch *watch, const struct watched *test, struct outcome outcome)
{
    const struct program *program = test->program;
    outcome.name = program->discovered.count ? program->discovered.items[0].case_name : NULL;
    report(watch, test, &(outcome_list){&outcome, 1, 1});
}

/* So that the journal has a finished test's cases even if rtest is killed before ctest ends. */
static bool report_cases_early(struct watch *watch, struct watched *test)
{
    const struct program *program = test->program;
    if (!runs_gtest(test) || test->has_namesakes || test->progress.status != STATUS_PASSED ||
        program_is_judged_whole(program) || watch->turn->command.ctest.repeats)
        return false;
    struct testimony testimony = {
        .report = gtest_spool_claim(watch->spool, &program->launch, NULL, NULL)};
    if (!testimony.report)
        return false;
    hearing_open(&watch->hearing, &watch->scratch, program);
    outcome_list outcomes = hearing_decide(&watch->hearing, &testimony);
    bool any_passed = false;
    bool any_failed = false;
    VEC_EACH (outcome, &outcomes) {
        any_passed |= outcome->status == STATUS_PASSED;
        any_failed |= outcome->status != STATUS_PASSED && outcome->status != STATUS_SKIPPED;
    }
    if (any_passed && !any_failed)
        report(watch, test, &outcomes);
    return any_passed && !any_failed;
}

static void start_test(struct watch *watch, const struct ctest_line *line, const char *number)
{
    struct arena *arena = watch->turn->arena;
    struct watched *test = map_get(&watch->by_name, line->name);
    while (test && test->started)
        test = test->next_namesake;
    if (!test || map_get(&watch->by_number, number))
        return;
    map_put(arena, &watch->by_number, str_copy(arena, number), test);
    size_t lane = 0;
    while (lane < watch->lanes.count && watch->lanes.items[lane])
        lane++;
    if (lane == watch->lanes.count)
        VEC_PUSH(arena, &watch->lanes, NULL);
    watch->lanes.items[lane] = test;
    test->lane = (uint16_t)(lane + 1);
    test->started = true;
    test->began = clock_now();
}

static void end_test(struct watch *watch, const struct ctest_line *line, const char *number)
{
    struct watched *test = map_get(&watch->by_number, number);
    if (!test || (test->has_progress && !watch->turn->command.ctest.repeats))
        return;
    test->failed_before |= test->has_progress && status_is_failure(test->progress.status);
    test->has_progress = true;
    test->passed_rounds += line->verdict.status == STATUS_PASSED;
    test->progress = line->verdict;
    test->progress.message = str_copy(watch->turn->arena, line->verdict.message);
    test->seconds = line->seconds;
    if (watch->lanes.items[test->lane - 1] == test)
        watch->lanes.items[test->lane - 1] = NULL;
    test->reported_early = report_cases_early(watch, test);
    if (!test->reported_early)
        report_one(watch, test,
                   (struct outcome){.status = test->progress.status,
                                    .seconds = test->seconds,
                                    .message = test->progress.message,
                                    .provisional = true});
}

static void read_line(void *context, const char *text, size_t length)
{
    struct watch *watch = context;
    struct ctest_line line = ctest_read_line(&watch->scratch, text, length);
    if (line.kind != CTEST_LINE_OTHER) {
        const char *number = str_format(&watch->scratch, "%zu", line.number);
        (line.kind == CTEST_LINE_START ? start_test : end_test)(watch, &line, number);
    }
    arena_reset(&watch->scratch);
}

static void read_output(void *context, const char *bytes, size_t length)
{
    struct watch *watch = context;
    gtest_spool_sweep(watch->spool);
    lines_feed(&watch->lines, bytes, length);
}

static struct watched *add_test(struct watch *watch, const struct program *program)
{
    struct arena *arena = watch->turn->arena;
    struct watched *test = ARENA_NEW(arena, struct watched);
    test->program = program;
    VEC_PUSH(arena, &watch->tests, test);
    struct watched *last = map_get(&watch->by_name, program->test->name);
    if (!last)
        map_put(arena, &watch->by_name, program->test->name, test);
    while (last && last->next_namesake)
        last = last->next_namesake;
    if (last) {
        last->next_namesake = test;
        last->has_namesakes = test->has_namesakes = true;
    }
    if (runs_gtest(test))
        gtest_spool_expect(watch->spool, &program->launch);
    return test;
}

/* The listing leaves out a test that needs another -C. */
static struct watched *add_unlisted_test(struct watch *watch, const char *name)
{
    struct arena *arena = watch->turn->arena;
    struct ctest_test *test = ARENA_NEW(arena, struct ctest_test);
    struct program *program = ARENA_NEW(arena, struct program);
    *test = (struct ctest_test){.name = name, .skip_code = -1};
    *program =
        (struct program){.position = (uint32_t)watch->tests.count, .name = name, .test = test};
    return add_test(watch, program);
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
    watch->output_is_cut |= memmem(bytes, length, CUT_NOTICE, strlen(CUT_NOTICE)) != NULL;
}

static void claim_report(struct watch *watch, const struct program *program,
                         struct testimony *testimony)
{
    static const struct gtest_console unseen;
    struct turn *turn = watch->turn;
    lines_finish(&watch->hearing.lines);
    const struct gtest_console *console = gtest_console_of(watch->hearing.observer);
    testimony->report = gtest_spool_claim(
        watch->spool, &program->launch, testimony->output_is_cut ? &unseen : console,
        program->discovered.count ? program->discovered.items[0].case_name : NULL);
    /* Output that shows a good end beside no report may be a case's imitation of one. */
    testimony->report_was_due =
        gtest_spool_is_sure(watch->spool, &program->launch) &&
        (!console->finished ||
         (testimony->verdict.status == STATUS_PASSED && !watch->process.stop &&
          gtest_spool_is_obeyed(watch->spool, turn->session->supervisor, program->launch,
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
    bool ended_early =
        runs_gtest(test) &&
        gtest_spool_lacks_a_round(watch->spool, &test->program->launch, test->passed_rounds);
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
    if (runs_gtest(test))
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
    report(watch, test, &outcomes);
}

/* Without its output, a finished test is known only by its progress line and its report. */
static void report_from_progress(struct watch *watch, const struct watched *test)
{
    struct testimony testimony = {
        .verdict = test->progress, .seconds = test->seconds, .output_is_cut = true};
    hearing_open(&watch->hearing, &watch->scratch, test->program);
    if (runs_gtest(test))
        claim_report(watch, test->program, &testimony);
    outcome_list outcomes = hearing_decide(&watch->hearing, &testimony);
    watch->ctest_failures += status_is_failure(test->progress.status);
    report(watch, test, &outcomes);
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
            report_one(watch, test,
                       (struct outcome){.status = was_cut ? STATUS_TIMEOUT : STATUS_NOT_RUN,
                                        .seconds = test->started ? clock_now() - test->began : 0,
                                        .message = reason});
    }
}

/* A filter that is shared by all tests is expected to empty some of them, but not all. */
static void warn_of_idle_programs(const struct watch *watch, const struct launch *ctest)
{
    str_list idle = {0};
    size_t programs = 0;
    VEC_EACH (entry, &watch->tests) {
        programs += runs_gtest(*entry);
        if ((*entry)->ran_no_case)
            VEC_PUSH(watch->turn->arena, &idle, (*entry)->program->name);
    }
    if (idle.count > 0 && watch->turn->results > 0 &&
        (idle.count == programs || !env_get(&ctest->env, GTEST_FILTER_VARIABLE)))
        event_warning(&watch->turn->session->sink,
                      "%zu of ctest's tests passed without running any case, such as %s",
                      idle.count, idle.items[0]);
}

/* The output limits come first, so that the command's own win. Where output is cut, its end matters
 * most: it shows that a program finished. */
static str_list add_arguments(const struct turn *turn, const str_list *argv, const char *junit)
{
    const char *ours[] = {"--test-output-size-passed", OUTPUT_SIZE,
                          "--test-output-size-failed", OUTPUT_SIZE,
                          "--test-output-truncation",  "head"};
    struct arena *arena = turn->arena;
    str_list all = {0};
    VEC_PUSH(arena, &all, argv->items[0]);
    str_list_append(arena, &all, &(str_list){ours, COUNT_OF(ours), COUNT_OF(ours)});
    if (!turn->command.ctest.junit) {
        VEC_PUSH(arena, &all, "--output-junit");
        VEC_PUSH(arena, &all, junit);
    }
    if (turn->options->fail_fast && !turn_has_rules(turn, RULE_KNOWN_FAILURE))
        VEC_PUSH(arena, &all, "--stop-on-failure");
    for (size_t i = 1; i < argv->count; i++)
        VEC_PUSH(arena, &all, argv->items[i]);
    return all;
}

static void conclude(struct watch *watch, const char *junit, bool has_junit)
{
    static const struct ctest_junit_handlers handlers = {junit_start, junit_output, junit_end};
    struct turn *turn = watch->turn;
    const struct foreground *process = &watch->process;
    struct error err;
    lines_finish(&watch->lines);
    gtest_spool_sweep(watch->spool);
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

void ctest_watch(struct turn *turn, struct launch launch, const program_list *programs)
{
    struct arena *arena = turn->arena;
    const char *scratch = session_scratch(turn->session, arena);
    const char *junit = str_or(turn->command.ctest.junit, str_format(arena, "%s.xml", scratch));
    double old_junit = fs_modified(junit);
    launch.argv = add_arguments(turn, &launch.argv, junit);
    launch.env = env_copy(arena, &launch.env);

    struct watch watch = {.turn = turn, .spool = gtest_spool_open(arena, &launch, scratch)};
    watch.lines = lines_new(arena, read_line, &watch);
    watch.process = (struct foreground){.also_read = read_output,
                                        .context = &watch,
                                        .skips_regex = turn_has_rules(turn, RULE_KNOWN_FAILURE)};
    VEC_EACH (program, programs)
        add_test(&watch, program);

    struct error err;
    if (foreground_run(&watch.process, turn, launch, &err))
        conclude(&watch, junit, fs_modified(junit) != old_junit);
    else
        turn_report_run(turn, STATUS_FAILED, (struct detail){.message = err.message}, 0);
    warn_of_idle_programs(&watch, &launch);
    arena_free(&watch.scratch);
}
