#include "unit.h"

#include "format/filter.h"
#include "format/glob.h"
#include "format/glob_set.h"

static void set_finds_the_first_matching_pattern(void **state)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < 300; round++) {
        str_list patterns = {0};
        for (size_t left = unit_random(&seed, 30); left > 0; left--)
            VEC_PUSH(*state, &patterns, unit_random_text(*state, &seed, "aabbc*?", 7));
        const struct glob_set *set = glob_set_compile(*state, &patterns);
        for (size_t i = 0; i < 60; i++) {
            const char *text = unit_random_text(*state, &seed, "abc", 9);
            size_t first = GLOB_NONE;
            for (size_t at = patterns.count; at-- > 0;)
                first = glob_match(patterns.items[at], text) ? at : first;
            assert_int_equal(glob_set_first(set, text), first);
        }
    }
}

static void a_covering_pattern_matches_all_that_the_covered_one_does(void **state)
{
    uint64_t seed = 3;
    size_t checked = 0;
    for (size_t round = 0; round < 5000; round++) {
        const char *wide = unit_random_text(*state, &seed, "ab**?", 4);
        const char *narrow = unit_random_text(*state, &seed, "ab*?", 5);
        for (size_t i = 0; i < 30 && glob_covers(wide, narrow); i++) {
            const char *text = unit_random_text(*state, &seed, "ab", 6);
            checked += glob_match(narrow, text);
            assert_true(!glob_match(narrow, text) || glob_match(wide, text));
        }
    }
    assert_true(checked > 1000);
    assert_true(glob_covers("*Sort*", "*Suite/1.SortDescending*"));
    assert_false(glob_covers("a?c", "a*c"));
}

static void a_node_id_is_one_pattern(void **state)
{
    const struct filter *filter =
        filter_compile_option(*state, "a.py::T::f[1-2:3]:*::g::-b.py::*:::c[:d", &(str_list){0});
    assert_string_equal(str_join(*state, &filter->positive, " "), "a.py::T::f[1-2:3] *::g");
    assert_string_equal(str_join(*state, &filter->negative, " "), "b.py::* c[ d");
}

int run_glob_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(set_finds_the_first_matching_pattern),
        UNIT_TEST(a_covering_pattern_matches_all_that_the_covered_one_does),
        UNIT_TEST(a_node_id_is_one_pattern),
    };
    return cmocka_run_group_tests_name("glob", tests, NULL, NULL);
}
