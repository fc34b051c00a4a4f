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

int run_observation_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_match_is_traced_to_its_case_in_pieces_of_any_size),
        UNIT_TEST(output_that_stops_before_the_summary_shows_no_end),
    };
    return cmocka_run_group_tests_name("observation", tests, NULL, NULL);
}
