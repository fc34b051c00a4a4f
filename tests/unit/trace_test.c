#include "unit.h"

#include "report/causes.h"
#include "report/trace.h"

/* A letter for each call, from the innermost. A capital is the project's, and has a line. */
static frame_list frames_of(struct arena *arena, const char *calls)
{
    frame_list frames = {0};
    for (const char *c = calls; *c; c++) {
        bool is_own = *c < 'a';
        VEC_PUSH(arena, &frames,
                 (struct frame){str_slice(arena, c, 1), is_own ? "x" : NULL,
                                is_own ? *c - 'A' + 1 : 0, is_own, "/lib/so"});
    }
    return frames;
}

/* Spaces separate the threads. Its message is unlike that of any other stacks. */
static const struct result *result_of(struct arena *arena, enum status status, const char *threads,
                                      const char *kernels)
{
    struct stacks stacks = {.kernels = frames_of(arena, kernels)};
    const str_list each = str_split(arena, threads, " ");
    VEC_EACH (calls, &each)
        VEC_PUSH(arena, &stacks.threads, (struct thread_stack){.frames = frames_of(arena, *calls)});
    const struct result result = {
        .program = "p",
        .name = "n",
        .status = (uint8_t)status,
        .detail = detail_copy(arena, &(struct detail){.message = threads, .stacks = &stacks})};
    return arena_copy(arena, &result, sizeof result);
}

static const char *crash(struct arena *arena, const char *threads)
{
    return trace_describe(arena, NULL, result_of(arena, STATUS_CRASHED, threads, ""));
}

static void a_crash_shows_a_few_own_frames_of_its_thread(void **state)
{
    assert_string_equal(crash(*state, "abAcBd C"), "stack:\n  A at x:1\n  B at x:2");
    assert_string_equal(crash(*state, "ab"), "stack:\n  a in so\n  b in so");
    assert_true(str_ends(crash(*state, "ABCDEFGH"), "F at x:6\n  and 2 more"));
}

static void recursion_is_shown_once(void **state)
{
    assert_string_equal(crash(*state, "ABBBBC"),
                        "stack:\n  A at x:1\n  B at x:2 (4 calls)\n  C at x:3");
    assert_string_equal(
        crash(*state, "AaBAaBAaBAC"),
        "stack:\n  A at x:1\n  B at x:2\n  (the last 2 calls, 3 times)\n  C at x:3");
}

static void a_hang_shows_its_kernels_and_counts_its_other_threads(void **state)
{
    const struct result *hang = result_of(*state, STATUS_TIMEOUT, "aA aB a C bB D E F G G", "K");
    assert_string_equal(trace_describe(*state, NULL, hang),
                        "on the GPU:\n  K at x:11\n"
                        "stack:\n  A at x:1\n"
                        "2 other threads:\n  B at x:2\n"
                        "another thread:\n  C at x:3\n"
                        "another thread:\n  D at x:4\n"
                        "another thread:\n  E at x:5\n"
                        "and 3 more threads in the project's code");
}

static const char *key(struct arena *arena, enum status status, const char *threads,
                       const char *kernels)
{
    return cause_signature(arena, result_of(arena, status, threads, kernels));
}

static void one_place_is_one_cause(void **state)
{
    const char *at_a = key(*state, STATUS_CRASHED, "aAB", "");
    assert_string_equal(at_a, key(*state, STATUS_CRASHED, "bAC D", ""));
    assert_string_not_equal(at_a, key(*state, STATUS_CRASHED, "aCB", ""));
    assert_string_not_equal(at_a, key(*state, STATUS_TIMEOUT, "aAB", ""));
    const char *wrapped = key(*state, STATUS_TIMEOUT, "aABC", "");
    assert_string_equal(wrapped, key(*state, STATUS_TIMEOUT, "aABD", ""));
    assert_string_not_equal(wrapped, key(*state, STATUS_TIMEOUT, "aAEC", ""));
    assert_string_equal(key(*state, STATUS_TIMEOUT, "A", "K"),
                        key(*state, STATUS_TIMEOUT, "B", "K"));
    assert_string_not_equal(key(*state, STATUS_TIMEOUT, "A", "K"),
                            key(*state, STATUS_TIMEOUT, "A", "L"));
}

static void a_runaway_recursion_is_one_cause_wherever_it_ends(void **state)
{
    struct buffer calls = buffer_new(*state);
    buffer_add(&calls, "D");
    for (size_t i = 0; i < 60; i++)
        buffer_add(&calls, "BC");
    const char *first = key(*state, STATUS_CRASHED, calls.data, "");
    assert_string_equal(first, key(*state, STATUS_CRASHED, calls.data + 1, ""));
    assert_string_equal(first, key(*state, STATUS_CRASHED, calls.data + 2, ""));
}

int run_trace_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_crash_shows_a_few_own_frames_of_its_thread),
        UNIT_TEST(recursion_is_shown_once),
        UNIT_TEST(a_hang_shows_its_kernels_and_counts_its_other_threads),
        UNIT_TEST(one_place_is_one_cause),
        UNIT_TEST(a_runaway_recursion_is_one_cause_wherever_it_ends),
    };
    return cmocka_run_group_tests_name("trace", tests, NULL, NULL);
}
