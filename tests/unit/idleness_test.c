#include "unit.h"

#include "plan/idleness.h"

/* A job of four workers, of which one at a time is busy. */
struct timeline {
    struct idleness idleness;
    double now;
};

static void play(struct timeline *self, const char *program, const struct ctest_test *test,
                 const char *open_case, size_t seconds)
{
    const struct busy_worker worker = {
        .program = program, .test = test, .open_case = open_case, .piece_began = self->now + 0.5};
    for (size_t i = 0; i < seconds; i++) {
        const struct idle_span span = {.end = ++self->now, .seconds = 1, .idle = 3, .workers = 4};
        idleness_add(&self->idleness, &span, &worker);
    }
}

/* The note without its advice, or "none". `busy_seconds` is the time in which no worker was idle.
 */
static const char *note_of(const struct timeline *self, double busy_seconds)
{
    struct arena *arena = self->idleness.arena;
    const char *note =
        str_or(idleness_describe(arena, &self->idleness, self->now + busy_seconds), "none");
    return str_slice(arena, note, strcspn(note, ";"));
}

static struct ctest_test locking(struct arena *arena, const char *lock)
{
    struct ctest_test test = {0};
    VEC_PUSH(arena, &test.locks, lock);
    return test;
}

static void run_serial_is_named_by_its_longest_test_if_it_cost_much(void **state)
{
    const struct ctest_test serial = {.serial = true};
    struct timeline job = {.idleness.arena = *state};
    play(&job, "short", &serial, NULL, 2);
    play(&job, "long", &serial, NULL, 8);
    assert_string_equal(note_of(&job, 5),
                        "RUN_SERIAL on long and 1 more kept 3 of the 4 workers idle for 10 s");
    assert_string_equal(note_of(&job, 60), "none");
}

static void run_serial_is_not_blamed_where_nothing_could_have_run_beside_it(void **state)
{
    struct timeline job = {.idleness.arena = *state};
    play(&job, "long", &(struct ctest_test){.serial = true}, NULL, 30);
    assert_string_equal(note_of(&job, 1), "none");
}

static void a_lock_is_named_if_its_holders_ran_in_turn(void **state)
{
    const struct ctest_test locked = locking(*state, "db");
    struct timeline job = {.idleness.arena = *state};
    for (size_t i = 0; i < 4; i++)
        play(&job, "p", &locked, "A.Slow", 10);
    assert_string_equal(note_of(&job, 0), "RESOURCE_LOCK db kept 3 of the 4 workers idle for 40 s");
}

static void a_lock_is_not_blamed_for_one_long_case(void **state)
{
    const struct ctest_test locked = locking(*state, "db");
    struct timeline job = {.idleness.arena = *state};
    play(&job, "p", &locked, "A.Before", 1);
    play(&job, "p", &locked, "A.Slow", 30);
    play(&job, "p", &locked, "A.After", 1);
    assert_string_equal(note_of(&job, 0), "p: A.Slow kept 3 of the 4 workers idle for 30 s");
}

static void different_locks_and_short_cases_add_up_to_nothing(void **state)
{
    struct timeline job = {.idleness.arena = *state};
    for (size_t i = 0; i < 2; i++) {
        const struct ctest_test locked = locking(*state, i == 0 ? "db" : "port");
        play(&job, "p", &locked, "A.Quick", 3);
    }
    assert_string_equal(note_of(&job, 0), "none");
}

static void processors_are_named(void **state)
{
    const struct ctest_test wide = {.processors = 3};
    struct timeline job = {.idleness.arena = *state};
    play(&job, "a", &wide, NULL, 11);
    play(&job, "b", &wide, NULL, 10);
    assert_string_equal(note_of(&job, 0),
                        "PROCESSORS on a and 1 more kept 3 of the 4 workers idle for 21 s");
}

int run_idleness_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(run_serial_is_named_by_its_longest_test_if_it_cost_much),
        UNIT_TEST(run_serial_is_not_blamed_where_nothing_could_have_run_beside_it),
        UNIT_TEST(a_lock_is_named_if_its_holders_ran_in_turn),
        UNIT_TEST(a_lock_is_not_blamed_for_one_long_case),
        UNIT_TEST(different_locks_and_short_cases_add_up_to_nothing),
        UNIT_TEST(processors_are_named),
    };
    return cmocka_run_group_tests_name("idleness", tests, NULL, NULL);
}
