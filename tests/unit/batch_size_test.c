#include "unit.h"

#include "schedule/batch_size.h"

static const double EPSILON = 1e-6;
static const double ALL_FREE[8] = {0};

static struct outlook one_program(double work, double start, double queue)
{
    return (struct outlook){.work = work,
                            .own_work = work,
                            .free_at = ALL_FREE,
                            .workers = COUNT_OF(ALL_FREE),
                            .start = start,
                            .queue = queue,
                            .last_ready = -queue};
}

static void work_is_spread_where_starts_overlap(void **state)
{
    (void)state;
    const struct outlook outlook = one_program(8, 0.2, 0);
    assert_float_equal(batch_size_finish(&outlook), 1.2, EPSILON);
    assert_float_equal(batch_size_share(&outlook), 1, EPSILON);
}

static void starts_that_queue_are_made_only_while_they_pay(void **state)
{
    (void)state;
    /* Three processes are ready after 1, 2 and 3 seconds; a fourth would find nothing left. */
    struct outlook outlook = one_program(4.5, 1, 1);
    assert_float_equal(batch_size_finish(&outlook), 3.5, EPSILON);
    outlook = one_program(0.9, 1, 1);
    assert_float_equal(batch_size_share(&outlook), 0.9, EPSILON);
}

static void a_busy_worker_takes_part_from_when_it_is_free(void **state)
{
    (void)state;
    struct outlook outlook = one_program(10, 0, 0);
    outlook.free_at = (const double[]){0, 2, 100};
    outlook.workers = 3;
    assert_float_equal(batch_size_finish(&outlook), 6, EPSILON);
}

static void shares_and_probes_are_never_empty_nor_more_than_there_is(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < 5000; i++) {
        double start = (double)unit_random(&seed, 300) / 100;
        struct outlook outlook = one_program((double)(1 + unit_random(&seed, 9000)) / 100, start,
                                             start * (double)unit_random(&seed, 3) / 2);
        outlook.work += (double)unit_random(&seed, 100);
        outlook.workers = 1 + unit_random(&seed, COUNT_OF(ALL_FREE));
        double share = batch_size_share(&outlook);
        assert_true(share > 0 && share <= outlook.own_work);

        size_t cases = 1 + unit_random(&seed, 3000);
        size_t probe = batch_size_probe(cases, cases + unit_random(&seed, 3000), outlook.workers);
        assert_in_range(probe, 1, cases);
    }
}

int run_batch_size_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(work_is_spread_where_starts_overlap),
        UNIT_TEST(starts_that_queue_are_made_only_while_they_pay),
        UNIT_TEST(a_busy_worker_takes_part_from_when_it_is_free),
        UNIT_TEST(shares_and_probes_are_never_empty_nor_more_than_there_is),
    };
    return cmocka_run_group_tests_name("batch_size", tests, NULL, NULL);
}
