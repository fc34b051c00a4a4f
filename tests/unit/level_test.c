#include "unit.h"

#include "task/level.h"

static const double STEP = 0.02;

enum {
    WORKERS = 32
};

/* Follows a GPU that `enough` processes saturate, with always as many as the level allows. Returns
 * the most that it had in the second half of the time. */
static size_t follow(struct level *level, size_t enough, double *now, size_t steps)
{
    size_t most = 0;
    for (size_t step = 0; step < steps; step++) {
        size_t contenders = level->limit > 0 ? level->limit : WORKERS;
        level_update(level, contenders >= enough, contenders, WORKERS, *now += STEP);
        most = step * 2 >= steps ? MAX(most, contenders) : 0;
    }
    return most;
}

static void it_settles_where_the_gpu_is_just_saturated(void **state)
{
    (void)state;
    double now = 100;
    struct level level = {0};
    assert_int_equal(follow(&level, WORKERS + 1, &now, 1000), WORKERS);
    assert_in_range(follow(&level, 10, &now, 1000), 10, 15);
    assert_int_equal(follow(&level, 1, &now, 1000), LOWEST_LEVEL);
    follow(&level, WORKERS + 1, &now, 1000);
    assert_int_equal(level.limit, 0);
}

static void a_low_start_does_not_last(void **state)
{
    (void)state;
    double now = 100;
    struct level level = {0};
    level_start_low(&level, now);
    assert_int_equal(follow(&level, WORKERS + 1, &now, 50), LOWEST_LEVEL);
    assert_int_equal(follow(&level, WORKERS + 1, &now, 1000), WORKERS);
}

int run_level_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(it_settles_where_the_gpu_is_just_saturated),
        UNIT_TEST(a_low_start_does_not_last),
    };
    return cmocka_run_group_tests_name("level", tests, NULL, NULL);
}
