#include "unit.h"

#include "format/filter.h"
#include "framework/gtest/filter.h"

enum {
    SUITES = 100,
    CASES_PER_SUITE = 100,
};

static void check_random_catalogs(struct arena *arena, uint64_t seed, const char *alphabet)
{
    for (size_t round = 0; round < 600; round++) {
        struct catalog catalog = {.arena = arena};
        for (size_t left = 1 + unit_random(&seed, 200); left > 0; left--) {
            const char *name = str_concat(arena, unit_random_text(arena, &seed, alphabet, 2), ".",
                                          unit_random_text(arena, &seed, alphabet, 4));
            if (catalog_find(&catalog, name) == CATALOG_NONE)
                catalog_add(&catalog, (struct test_case){.name = name});
        }
        bool *wanted = ARENA_ARRAY(arena, bool, catalog.cases.count);
        size_t share = unit_random(&seed, 11);
        for (size_t i = 0; i < catalog.cases.count; i++)
            wanted[i] = unit_random(&seed, 10) < share;

        const struct filter *filter = filter_compile(
            arena, (round % 2 ? gtest_brief_filter : gtest_short_filter)(arena, &catalog, wanted));
        for (size_t i = 0; i < catalog.cases.count; i++) {
            const char *name = catalog.cases.items[i].name;
            if (wanted[i] || !strpbrk(name, ":*?"))
                assert_int_equal(filter_accepts(filter, name, NULL), wanted[i]);
        }
    }
}

static void selects_exactly_the_wanted_cases(void **state)
{
    check_random_catalogs(*state, 1, "ab/");
}

static void takes_in_only_names_that_no_filter_can_spell(void **state)
{
    check_random_catalogs(*state, 2, "aab-:*?");
}

static void one_wanted_twin_selects_the_name(void **state)
{
    struct catalog catalog = {.arena = *state};
    static const char *const names[] = {"A.twin", "A.other", "A.twin"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        catalog_add(&catalog, (struct test_case){.name = names[i]});
    assert_string_equal(gtest_short_filter(*state, &catalog, (bool[]){true, false, false}),
                        "A.twin");
    assert_string_equal(gtest_short_filter(*state, &catalog, (bool[]){false, false, true}),
                        "A.twin");
}

static void selects_cases_that_came_after_an_earlier_filter(void **state)
{
    struct catalog catalog = {.arena = *state};
    catalog_add(&catalog, (struct test_case){.name = "B.old"});
    assert_string_equal(gtest_short_filter(*state, &catalog, (bool[]){true}), "*");
    catalog_add(&catalog, (struct test_case){.name = "A.new"});
    assert_string_equal(gtest_short_filter(*state, &catalog, (bool[]){true, false}), "B.old");
    assert_string_equal(gtest_short_filter(*state, &catalog, (bool[]){false, true}), "A.new");
}

/* For the cases from `first` up to `end`, but for `gap`. */
static const char *filter_of_range(struct arena *arena, size_t first, size_t end, size_t gap)
{
    struct catalog catalog = {.arena = arena};
    size_t count = (size_t)SUITES * CASES_PER_SUITE;
    bool *wanted = ARENA_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const char *name =
            str_format(arena, "Scan/%zu.Case%zu", i / CASES_PER_SUITE, i % CASES_PER_SUITE);
        catalog_add(&catalog, (struct test_case){.name = name});
        wanted[i] = i >= first && i < end && i != gap;
    }
    return gtest_short_filter(arena, &catalog, wanted);
}

static void stays_short(void **state)
{
    assert_string_equal(filter_of_range(*state, 0, SIZE_MAX, SIZE_MAX), "*");
    assert_string_equal(filter_of_range(*state, 0, SIZE_MAX, 4242), "Scan/*-Scan/42.Case42");
    /* As names, these would take 75,000 bytes. */
    assert_true(strlen(filter_of_range(*state, 1234, 6234, 4242)) < 2000);
}

int run_gtest_filter_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(selects_exactly_the_wanted_cases),
        UNIT_TEST(takes_in_only_names_that_no_filter_can_spell),
        UNIT_TEST(one_wanted_twin_selects_the_name),
        UNIT_TEST(selects_cases_that_came_after_an_earlier_filter),
        UNIT_TEST(stays_short),
    };
    return cmocka_run_group_tests_name("gtest_filter", tests, NULL, NULL);
}
