#include "unit.h"

#include "format/line_regex.h"

/* Where the pattern first matches, or -1. */
static int position(struct arena *arena, const char *pattern, const char *text)
{
    struct error err;
    const struct regex *regex = regex_compile(arena, pattern, REGEX_CASELESS, &err);
    assert_non_null(regex);
    size_t start = 0;
    enum regex_answer answer = regex_search(regex, text, strlen(text), &start);
    assert_int_not_equal(answer, REGEX_GAVE_UP);
    return answer == REGEX_MATCH ? (int)start : -1;
}

static void a_bad_byte_hides_nothing_and_matches_nothing(void **state)
{
    struct arena *arena = *state;
    assert_int_equal(position(arena, "stop", "\xff\xc3 a long way to the stop\xe2\x82"), 21);
    assert_int_equal(position(arena, "\xc3\x89t\xc3\xa9", "\x80\xc3\xa9t\xc3\xa9"), 1);
    assert_int_equal(position(arena, "x.y", "x\xc3\xa9y"), 0);
    assert_int_equal(position(arena, "x.y", "x\xef\xbf\xbfy"), 0);
    assert_int_equal(position(arena, "x.*y", "x\xffy"), -1);
    assert_int_equal(position(arena, ".*y", "x\xffy"), 2);
    assert_int_equal(position(arena, "x[^z]y", "x\xed\xa0\x80y"), -1);
    assert_int_equal(position(arena, "(?<=x)y", "x\xffy"), -1);
    assert_int_equal(position(arena, "\\by\\b", "x\xffy\xffz"), 2);
}

static void a_bad_byte_is_no_start_and_no_end(void **state)
{
    struct arena *arena = *state;
    static const char *const starts[] = {"^x", "(?m)^x", "\\Ax", "\\Gx"};
    static const char *const ends[] = {"x$", "(?m)x$", "x\\Z", "x\\z"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        assert_int_equal(position(arena, starts[i], "x\xff"), 0);
        assert_int_equal(position(arena, starts[i], "\xffx"), -1);
        assert_int_equal(position(arena, ends[i], "\xffx"), 1);
        assert_int_equal(position(arena, ends[i], "x\xff"), -1);
    }
}

static void anchors_keep_their_meaning(void **state)
{
    struct arena *arena = *state;
    struct error err;
    assert_int_equal(position(arena, "(?m)\\Ax", "y\nx"), -1);
    assert_int_equal(position(arena, "x\\Z", "x\n"), 0);
    assert_int_equal(position(arena, "x\\z", "x\n"), -1);
    assert_int_equal(position(arena, "\\\\A", "x\\A"), 1);
    assert_int_equal(position(arena, "\\Q\\A\\E\\z", "x\\A"), 1);
    assert_int_equal(position(arena, "x(?#not \\A)y", "wxy"), 1);
    assert_null(regex_compile(arena, "[\\A]", REGEX_PLAIN, &err));
}

static void a_line_is_found_in_any_case_of_its_letters(void **state)
{
    struct error err;
    const struct line_regex *regex = line_regex_compile(*state, "skip", &err);
    const char *text = "first\n\xc5\xbf\xe2\x84\xaaIP\n";
    assert_int_equal(line_regex_search(regex, text, strlen(text)).answer, REGEX_MATCH);
}

int run_regex_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_bad_byte_hides_nothing_and_matches_nothing),
        UNIT_TEST(a_bad_byte_is_no_start_and_no_end),
        UNIT_TEST(anchors_keep_their_meaning),
        UNIT_TEST(a_line_is_found_in_any_case_of_its_letters),
    };
    return cmocka_run_group_tests_name("regex", tests, NULL, NULL);
}
