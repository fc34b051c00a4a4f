#include "run/ctest_watched.h"

#include "ctest/output.h"
#include "os/clock.h"

/* So that the journal has a finished test's cases even if rtest is killed before ctest ends. */
static bool report_cases_early(struct watch *watch, struct watched *test)
{
    const struct program *program = test->program;
    if (!watched_runs_gtest(test) || test->has_namesakes ||
        test->progress.status != STATUS_PASSED || program_is_judged_whole(program) ||
        watch->turn->command.ctest.repeats)
        return false;
    struct testimony testimony = {
        .report = gtest_collector_claim(watch->collector, &program->launch, NULL, NULL)};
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
        watch_report(watch, test, &outcomes);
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
        watch_report_one(watch, test,
                         (struct outcome){.status = test->progress.status,
                                          .seconds = test->seconds,
                                          .message = test->progress.message,
                                          .provisional = true});
}

void watch_read_progress(void *context, const char *text, size_t length)
{
    struct watch *watch = context;
    struct ctest_line line = ctest_read_line(&watch->scratch, text, length);
    if (line.kind != CTEST_LINE_OTHER) {
        const char *number = str_format(&watch->scratch, "%zu", line.number);
        (line.kind == CTEST_LINE_START ? start_test : end_test)(watch, &line, number);
    }
    arena_reset(&watch->scratch);
}
