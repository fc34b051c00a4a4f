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

/* The line that the first report in the text is cited by, or NULL. */
static const char *first_report(struct arena *arena, const char *text)
{
    struct sanitizer_reader reader = {.arena = arena};
    const str_list lines = str_split(arena, text, "\n");
    VEC_EACH (line, &lines)
        sanitizer_read(&reader, *line, strlen(*line), NULL);
    return reader.reports.count > 0 ? reader.reports.items[0].line : NULL;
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
        "ThreadSanitizer: reported 2 warnings"};
    static const char *const others[] = {
        "WARNING: HtmlSanitizer: x",       "ERROR: EmailAddressSanitizer: no domain",
        "HtmlSanitizer: reported 2 tags",  "caught as expected: runtime error: bad size",
        "step 3: runtime error: bad size", "========= Invalid input ========="};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        assert_non_null(first_report(*state, reports[i]));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_null(first_report(*state, others[i]));
}

#define CUDA "========= "
#define BANNER CUDA "COMPUTE-SANITIZER\n"
#define DETAILS CUDA "    at scan(int *)+0x40\n" CUDA "\n"
#define STACK "==7==    at 0x1F: scan (scan.c:3)\n==7== \n"

static void a_checkers_error_is_known_by_its_shape_and_its_count(void **state)
{
    static const struct {
        const char *output;
        const char *cited; /* the end of that line, or NULL for no report */
    } examples[] = {
        {CUDA "A fault of a later release\n" DETAILS, "later release"},
        {CUDA " Unused memory in allocation\n" DETAILS, "in allocation"},
        {CUDA "Program hit an error\n" CUDA "\n", "hit an error"},
        {CUDA "Results\nall well\n", NULL},
        {BANNER CUDA "Results\n" CUDA "ERROR SUMMARY: 0 errors\n", NULL},
        {BANNER CUDA "Results\n" CUDA "Leaked\n" DETAILS CUDA "ERROR SUMMARY: 1 error\n", "Leaked"},
        {BANNER CUDA "Error: out of reach\n" CUDA "ERROR SUMMARY: 1 error\n", "of reach"},
        {BANNER CUDA "Target application returned an error\n", NULL},
        {BANNER CUDA "Warning: slow\n" DETAILS CUDA "ERROR SUMMARY: 0 errors\n", NULL},
        {CUDA "Warning: Race\n" DETAILS CUDA
              "RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)\n",
         "Race"},
        {BANNER BANNER CUDA "Leaked\n" DETAILS CUDA "ERROR SUMMARY: 0 errors\n", "Leaked"},
        {"==7== Thread 2:\n==8== \n==7== A fault of a later release\n" STACK, "later release"},
        {"==7== Thread #2 was created\n" STACK "==7== Race\n==7== Locks held: none\n" STACK,
         "Race"},
        {"==7== Thread #1: lock order violated\n==7== \n==7== Observed (incorrect) order\n" STACK,
         "violated"},
        {"==7== 8 bytes are still reachable in loss record 1\n" STACK, NULL},
        {"==7== Command: scan\n==7== \n**7** a message of the program's\n" STACK, NULL},
        {"==7== Lost\n" STACK "==7== ERROR SUMMARY: 0 errors\n", NULL},
        {"==7== Lost\n" STACK "==8== ERROR SUMMARY: 0 errors\n", "Lost"},
        {"==7== ERROR SUMMARY: 0 errors\n==7== Command: scan\n==7== Lost\n" STACK, "Lost"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *cited = first_report(*state, examples[i].output);
        if (examples[i].cited ? !cited || !str_ends(cited, examples[i].cited) : cited != NULL)
            fail_msg("%s is cited of:\n%s", str_or(cited, "nothing"), examples[i].output);
    }
}

static void the_default_regex_spares_only_a_frameworks_whole_passing_line(void **state)
{
    static const struct {
        const char *line;
        bool matches;
    } examples[] = {
        {"\033[1;32;49m*** No errors detected\n", false},
        {"No errors detected.\n", false},
        {"[doctest] test cases:  12 |  12 passed | 0 failed | 0 skipped\n", false},
        {"[doctest] test cases: 12 | 2 passed | 10 failed | 0 skipped\n", true},
        {"*** No errors detected\n*** 1 failure is detected\n", true},
        {"FAIL: no errors detected\n", true},
        {"0 errors\n", true},
    };
    struct error err;
    const struct failure_regex regex = {line_regex_compile(*state, "error|fail", &err), true};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        struct observation *observation = observation_create(*state, NULL, OUTPUT_LIVE, regex);
        observation_read(observation, examples[i].line, strlen(examples[i].line));
        assert_int_equal(observation_conclude(observation, NULL).matches.count,
                         examples[i].matches);
    }
}

int run_observation_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_match_is_traced_to_its_case_in_pieces_of_any_size),
        UNIT_TEST(the_default_regex_spares_only_a_frameworks_whole_passing_line),
        UNIT_TEST(only_a_sanitizers_own_words_are_a_report),
        UNIT_TEST(a_checkers_error_is_known_by_its_shape_and_its_count),
        UNIT_TEST(output_that_stops_before_the_summary_shows_no_end),
    };
    return cmocka_run_group_tests_name("observation", tests, NULL, NULL);
}
