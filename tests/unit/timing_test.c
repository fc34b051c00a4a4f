#include "unit.h"

#include <math.h>

#include "schedule/timing.h"

static const double CASE_SECONDS = 0.1;

enum {
    CASES = 10
};

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-6)

/* The first case starts at `ready`, and takes `warm_up` longer than the rest. */
static void run_cases(struct timing *timing, struct process_timing *process,
                      struct overlap *overlap, double ready, double warm_up)
{
    timing_follow(timing, process, overlap, 1, 0, ready);
    double now = ready + warm_up;
    for (size_t ended = 1; ended <= CASES; ended++)
        timing_follow(timing, process, overlap, MIN(ended + 1, CASES), ended, now += CASE_SECONDS);
    timing_finish(timing, process, CASES, now + 0.05);
}

static void a_warm_up_counts_as_part_of_the_start(void **state)
{
    (void)state;
    struct timing timing = {.past_mean = -1};
    struct process_timing process = timing_launch(&timing, 100);
    assert_true(timing_mean(&timing) < 0);
    run_cases(&timing, &process, &(struct overlap){0}, 100.2, 0.5);
    assert_near(timing_mean(&timing), CASE_SECONDS);
    assert_near(timing_start_cost(&timing).warm_up, 0.5);
    assert_near(timing_start_cost(&timing).total, 0.2 + 0.5 + 0.05);
}

static void start_ups_that_end_together_do_not_queue(void **state)
{
    (void)state;
    struct timing timing = {.past_mean = -1};
    struct overlap overlap = {0};
    struct process_timing first = timing_launch(&timing, 100);
    struct process_timing second = timing_launch(&timing, 100);
    run_cases(&timing, &first, &overlap, 101, 0);
    assert_near(timing_start_cost(&timing).queue, 1.05);
    run_cases(&timing, &second, &overlap, 101, 0);
    assert_near(timing_start_cost(&timing).queue, 0);
}

int run_timing_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_warm_up_counts_as_part_of_the_start),
        UNIT_TEST(start_ups_that_end_together_do_not_queue),
    };
    return cmocka_run_group_tests_name("timing", tests, NULL, NULL);
}
