#include "unit.h"

#include "judge/emptiness.h"
#include "judge/judge.h"

static const struct conclusion completed = {.began = true, .completed = true, .itemised = true};
static const struct process_end success = {END_SUCCESS, 0, "exited with status 0"};
static const struct process_end status_1 = {END_FAILURE, 1, "exited with status 1"};
static const struct process_end status_3 = {END_FAILURE, 3, "exited with status 3"};
static const struct process_end segfault = {END_CRASH, 0, "died of SIGSEGV"};
static const struct process_end timeout = {END_TIMEOUT, 0, "ran past its limit"};

/* `cases` has a letter for each, and a capital one failed. */
static struct evidence program(struct arena *arena, const char *cases, struct process_end end)
{
    struct evidence evidence = {.end = end,
                                .framework = framework_named("GoogleTest"),
                                .conclusion = &completed,
                                .shows_cases = true};
    for (const char *c = cases; *c; c++)
        VEC_PUSH(arena, &evidence.cases,
                 (struct outcome){.name = str_slice(arena, c, 1),
                                  .status = *c < 'a' ? STATUS_FAILED : STATUS_PASSED,
                                  .order = (size_t)(c - cases) + 1});
    return evidence;
}

/* As "a=passed *=failed", where '*' is the program. */
static const char *verdicts(struct arena *arena, struct evidence evidence)
{
    const struct judgement judgement = judge(arena, &evidence);
    str_list words = {0};
    VEC_EACH (outcome, &judgement.outcomes)
        VEC_PUSH(arena, &words,
                 str_concat(arena, str_or(outcome->name, "*"), "=", status_name(outcome->status)));
    return str_join(arena, &words, " ");
}

static void a_script_is_judged_by_its_end(void **state)
{
    const struct {
        struct process_end end;
        const char *expected;
    } rows[] = {{success, "*=passed"},
                {status_1, "*=failed"},
                {segfault, "*=crashed"},
                {timeout, "*=timeout"},
                {{END_CANCELLED, 0, "interrupted"}, "*=not_run"},
                {{END_NOT_STARTED, 0, "no such file"}, "*=failed"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(verdicts(*state, (struct evidence){.end = rows[i].end}),
                            rows[i].expected);
}

static void a_failed_case_explains_only_the_frameworks_status(void **state)
{
    assert_string_equal(verdicts(*state, program(*state, "aB", status_1)), "a=passed B=failed");
    assert_string_equal(verdicts(*state, program(*state, "aB", success)), "a=passed B=failed");
    assert_string_equal(verdicts(*state, program(*state, "aB", status_3)),
                        "a=passed B=failed *=failed");
    assert_string_equal(verdicts(*state, program(*state, "aB", segfault)),
                        "a=passed B=failed *=crashed");
    assert_string_equal(verdicts(*state, program(*state, "a", status_1)), "a=passed *=failed");
    assert_string_equal(verdicts(*state, program(*state, "a", timeout)), "a=passed *=timeout");
}

static void a_failing_status_needs_a_check(void **state)
{
    const struct evidence failing = program(*state, "aB", status_1);
    const struct evidence passing = program(*state, "ab", success);
    assert_true(judge(*state, &failing).needs_check);
    assert_false(judge(*state, &passing).needs_check);
}

static void a_death_is_blamed_on_the_open_case_whatever_the_status(void **state)
{
    const struct process_end ends[] = {success, status_1, segfault, {.kind = END_UNKNOWN}};
    const struct conclusion open = {.began = true, .open = {.name = "c", .order = 3}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct evidence evidence = program(*state, "aB", ends[i]);
        evidence.conclusion = &open;
        assert_string_equal(verdicts(*state, evidence), "a=passed B=failed c=crashed");
        assert_int_equal(judge(*state, &evidence).reach, REACH_DIED);
    }
}

static void leaving_before_the_framework_starts_is_a_skip_only_if_that_shows(void **state)
{
    struct evidence evidence = program(*state, "", success);
    evidence.conclusion = &(struct conclusion){0};
    assert_string_equal(verdicts(*state, evidence), "*=skipped");
    evidence.hides_start = true;
    assert_string_equal(verdicts(*state, evidence), "*=crashed");
    evidence.conclusion = &(struct conclusion){.printed_usage = true};
    assert_string_equal(verdicts(*state, evidence), "*=failed");
}

static void a_sanitizers_report_is_never_explained(void **state)
{
    struct evidence evidence = program(*state, "B", status_1);
    evidence.sanitizer_reports.count = 1;
    evidence.sanitizer_reports.items = &(struct sanitizer_report){.text = buffer_new(*state)};
    evidence.sanitizer_reports.items->line = "ERROR: LeakSanitizer";
    assert_string_equal(verdicts(*state, evidence), "B=failed *=failed");
}

static void a_failure_explains_its_own_match_and_the_summary(void **state)
{
    const struct {
        struct regex_match match;
        bool counts;
    } rows[] = {{{"m", "B", false}, false},
                {{"m", NULL, true}, false},
                {{"m", "a", false}, true},
                {{"m", NULL, false}, true}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct evidence evidence = program(*state, "aB", status_1);
        VEC_PUSH(*state, &evidence.matches, rows[i].match);
        assert_int_equal(judge(*state, &evidence).regex_failure != NULL, rows[i].counts);
    }
}

static void what_the_author_told_ctest_wins(void **state)
{
    struct evidence evidence = program(*state, "B", status_1);
    evidence.ctest = &(struct ctest_verdict){STATUS_PASSED, NULL, CTEST_BY_WILL_FAIL};
    assert_string_equal(verdicts(*state, evidence), "*=passed");
    evidence.end = segfault;
    assert_string_equal(verdicts(*state, evidence), "B=failed *=crashed");
    evidence = program(*state, "a", success);
    evidence.ctest = &(struct ctest_verdict){STATUS_FAILED, "regex", CTEST_BY_FAIL_REGEX};
    assert_string_equal(verdicts(*state, evidence), "a=passed *=failed");
}

static void a_test_of_one_case_that_runs_none_is_no_pass(void **state)
{
    struct evidence evidence = program(*state, "", success);
    evidence.asked = 1;
    evidence.only_case = "a";
    evidence.is_one_case_test = true;
    assert_string_equal(verdicts(*state, evidence), "a=not_run");
}

static void ctests_skip_hides_no_failure_and_no_other_case(void **state)
{
    const struct ctest_verdict by_regex = {STATUS_SKIPPED, "regex", CTEST_BY_SKIP_REGEX};
    const struct ctest_verdict by_code = {STATUS_SKIPPED, "code", CTEST_BY_SKIP_CODE};
    struct evidence evidence = program(*state, "ab", success);
    evidence.ctest = &by_regex;
    assert_string_equal(verdicts(*state, evidence), "*=skipped");
    evidence.cases.items[1].status = STATUS_SKIPPED;
    evidence.has_skipped_case = true;
    assert_string_equal(verdicts(*state, evidence), "a=passed b=skipped");
    evidence = program(*state, "aB", status_3);
    evidence.ctest = &by_code;
    assert_string_equal(verdicts(*state, evidence), "a=passed B=failed");
}

static void only_what_nobody_meant_is_empty(void **state)
{
    (void)state;
    assert_int_equal(emptiness_of(&(struct selection_count){0}), NOTHING_SELECTED);
    assert_int_equal(emptiness_of(&(struct selection_count){.left_out = 1}), NOT_EMPTY);
    assert_int_equal(emptiness_of(&(struct selection_count){.self_skipped = 1, .left_out = 1}),
                     ALL_SKIPPED);
    assert_int_equal(emptiness_of(&(struct selection_count){.executed = 1, .self_skipped = 9}),
                     NOT_EMPTY);
}

int run_judge_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_script_is_judged_by_its_end),
        UNIT_TEST(a_failed_case_explains_only_the_frameworks_status),
        UNIT_TEST(a_failing_status_needs_a_check),
        UNIT_TEST(a_death_is_blamed_on_the_open_case_whatever_the_status),
        UNIT_TEST(leaving_before_the_framework_starts_is_a_skip_only_if_that_shows),
        UNIT_TEST(a_sanitizers_report_is_never_explained),
        UNIT_TEST(a_failure_explains_its_own_match_and_the_summary),
        UNIT_TEST(what_the_author_told_ctest_wins),
        UNIT_TEST(a_test_of_one_case_that_runs_none_is_no_pass),
        UNIT_TEST(ctests_skip_hides_no_failure_and_no_other_case),
        UNIT_TEST(only_what_nobody_meant_is_empty),
    };
    return cmocka_run_group_tests_name("judge", tests, NULL, NULL);
}
