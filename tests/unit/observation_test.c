#include "unit.h"

#include "judge/observation.h"

static const char output[] = "[==========] Running 3 tests from 1 test suite.\n"
                             "[ RUN      ] A.HandlesErrors\n"
                             "[       OK ] A.HandlesErrors (1 ms)\n"
                             "[ RUN      ] A.Prints\n"
                             "a runtime error\n"
                             "[       OK ] A.Prints (2 ms)\n"
                             "[ RUN      ] A.Last\n"
                             "[       OK ] A.Last (0 ms)\n"
                             "[==========] 3 tests from 1 test suite ran. (3 ms total)\n"
                             "[  PASSED  ] 3 tests.\n";

static struct evidence observe(struct arena *arena, size_t length, size_t piece)
{
    struct error err;
    const struct failure_regex regex = {line_regex_compile(arena, "error", &err), false};
    struct observation *observation =
        observation_create(arena, framework_named("GoogleTest"), OUTPUT_RECORDED, regex);
    for (size_t at = 0; at < length; at += piece)
        observation_read(observation, output + at, MIN(piece, length - at));
    return observation_conclude(observation, NULL);
}

static void a_match_is_traced_to_its_case_in_pieces_of_any_size(void **state)
{
    for (size_t piece = 1; piece < sizeof output; piece += 7) {
        const struct evidence evidence = observe(*state, strlen(output), piece);
        assert_true(evidence.conclusion->completed);
        assert_int_equal(evidence.cases.count, 3);
        assert_int_equal(evidence.matches.count, 1);
        assert_string_equal(evidence.matches.items[0].printing_case, "A.Prints");
    }
}

static void output_that_stops_before_the_summary_shows_no_end(void **state)
{
    size_t summary = (size_t)(strstr(output, "[==========] 3 tests from") - output);
    for (size_t length = 0; length <= summary; length++)
        assert_false(observe(*state, length, 64).conclusion->completed);
    const struct evidence evidence =
        observe(*state, (size_t)(strstr(output, "a runtime") - output), 64);
    assert_int_equal(evidence.cases.count, 1);
    assert_string_equal(evidence.conclusion->open.name, "A.Prints");
}

static bool is_report(struct arena *arena, const char *line)
{
    sanitizer_reports reports = {0};
    sanitizer_read(arena, &reports, line, strlen(line), NULL);
    return reports.count > 0;
}

static void only_a_sanitizers_own_words_are_a_report(void **state)
{
    static const char *const reports[] = {
        "scan.hpp:3:9: runtime error: signed integer overflow",
        "\033[1mscan.c:3:\033[1m\033[31m runtime error: \033[1m\033[0mshift exponent 40",
        "<unknown>: runtime error: execution reached an unreachable program point",
        "(/build/t+0x4f2a): runtime error: load of null pointer",
        "SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior scan.hpp:3:9",
        "==7==ERROR: HWAddressSanitizer: tag-mismatch",
        "AddressSanitizer:DEADLYSIGNAL",
        "ThreadSanitizer: reported 2 warnings",
        "========= Invalid __global__ write of size 4 bytes"};
    static const char *const others[] = {
        "WARNING: HtmlSanitizer: x",       "ERROR: EmailAddressSanitizer: no domain",
        "HtmlSanitizer: reported 2 tags",  "caught as expected: runtime error: bad size",
        "step 3: runtime error: bad size", "========= Invalid input ========="};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        assert_true(is_report(*state, reports[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_report(*state, others[i]));
}

int run_observation_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_match_is_traced_to_its_case_in_pieces_of_any_size),
        UNIT_TEST(only_a_sanitizers_own_words_are_a_report),
        UNIT_TEST(output_that_stops_before_the_summary_shows_no_end),
    };
    return cmocka_run_group_tests_name("observation", tests, NULL, NULL);
}
