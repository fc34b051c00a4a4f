#include "unit.h"

#include "schedule/listing_gain.h"

static void a_program_that_is_mostly_start_up_is_not_listed(void **state)
{
    (void)state;
    assert_false(listing_gains(&(struct prospect){.start = 1, .cases = 0.5, .workers = 16}));
    assert_false(listing_gains(
        &(struct prospect){.start = 1, .cases = 0.2, .workers = 4, .is_guess = true}));
}

static void a_long_program_is_listed_only_if_it_would_end_the_run(void **state)
{
    (void)state;
    struct prospect prospect = {.start = 1, .cases = 20, .longest = 1, .others = 30, .workers = 8};
    assert_true(listing_gains(&prospect));
    prospect.others = 300;
    assert_false(listing_gains(&prospect));
}

static void nothing_shortens_one_long_case_or_helps_one_worker(void **state)
{
    (void)state;
    assert_false(
        listing_gains(&(struct prospect){.start = 1, .cases = 20, .longest = 19.5, .workers = 8}));
    assert_false(listing_gains(&(struct prospect){.start = 0.1, .cases = 20, .workers = 1}));
}

static void an_unknown_program_is_listed_where_that_costs_little(void **state)
{
    (void)state;
    struct prospect prospect = {
        .start = 1, .cases = 3, .others = 900, .workers = 8, .is_guess = true};
    assert_false(listing_gains(&prospect));
    prospect.cases = 30;
    assert_true(listing_gains(&prospect));
    prospect.start = prospect.cases = 0.01;
    assert_true(listing_gains(&prospect));
}

int run_listing_gain_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_program_that_is_mostly_start_up_is_not_listed),
        UNIT_TEST(a_long_program_is_listed_only_if_it_would_end_the_run),
        UNIT_TEST(nothing_shortens_one_long_case_or_helps_one_worker),
        UNIT_TEST(an_unknown_program_is_listed_where_that_costs_little),
    };
    return cmocka_run_group_tests_name("listing gain", tests, NULL, NULL);
}
