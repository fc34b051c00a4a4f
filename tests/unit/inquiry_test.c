/* Plays short programs against the inquiry in every arrangement, and compares what it reports with
 * what each program does by hand. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "simulator.h"

static size_t count_kind(const struct play *play, enum kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < play->count; i++)
        count += play->kinds[i] == kind;
    return count;
}

static bool has_kind(const struct play *play, enum kind kind)
{
    return count_kind(play, kind) > 0;
}

/* Whether there are several besides the known failures, and each passes by itself. */
static bool has_sound_witnesses(const struct play *play)
{
    size_t witnesses = 0;
    for (size_t i = 0; i < play->count; i++)
        witnesses += play->kinds[i] < KNOWN_FAILS;
    return witnesses > 1 && !has_kind(play, FAILS_ONCE) && !has_kind(play, NEEDS_MARK) &&
           !has_kind(play, CLASHES) && !has_kind(play, LACKS_MEMORY) &&
           !has_kind(play, HATES_MARK) && !has_kind(play, FAULTS) && !has_kind(play, HATES_TRACER);
}

/* Cases that always fail on one GPU, and only there, are a bad GPU for all that rtest can tell,
 * unless one of the few others that it tries passes there. */
static bool has_bad_gpu(const struct play *play)
{
    size_t sound = count_kind(play, PASSES) + count_kind(play, MARKS);
    bool is_sure_to_find_one = sound > 0 && play->count - sound <= 4 && !has_kind(play, FAULTS) &&
                               !has_kind(play, POISONS) && !has_kind(play, KNOWN_POISONS);
    return play->machine >= BAD_GPU_FAILS ||
           (play->machine == TWO_GPUS && count_kind(play, HATES_GPU) > 1 && !is_sure_to_find_one);
}

/* A failure on the second GPU stands if no witness is sound, or if none is found in time. */
static bool may_be_misled(const struct play *play, const struct played *played)
{
    return play->machine == TWO_GPUS ? has_kind(play, HATES_GPU)
                                     : play->machine != ONE_GPU &&
                                           (!played->has_retired[1] || !has_sound_witnesses(play));
}

static const char *find_fault_of_gpus(const struct play *play, const struct played *played)
{
    if (played->has_retired[0] || (played->has_retired[1] && !has_bad_gpu(play)))
        return "a sound GPU was retired";
    if (play->machine >= BAD_GPU_FAILS && play->count > 1 &&
        count_kind(play, PASSES) + count_kind(play, MARKS) == play->count && !play->always_leaks &&
        (!played->has_retired[1] || played->is_red))
        return "a bad GPU was not found out";
    for (size_t i = 0; i < play->count; i++)
        if (played->cases[i].cause == CAUSE_DEVICE && !played->has_retired[1])
            return "a GPU was blamed and not retired";
    return NULL;
}

static bool can_cause_failure(const struct play *play, size_t culprit, size_t victim)
{
    enum kind kind = play->kinds[culprit];
    return culprit < victim &&
           (kind == POISONS || kind == KNOWN_POISONS || kind == FAULTS ||
            ((kind == MARKS || kind == KNOWN_MARKS) && play->kinds[victim] == HATES_MARK));
}

static const char *find_fault_of_case(const struct play *play, const struct played *played,
                                      size_t index, bool passes_by_hand)
{
    const struct case_report *report = &played->cases[index];
    enum kind kind = play->kinds[index];
    if (report->results == 0)
        return "a case has no result";
    bool may_be_vague = play->machine >= BAD_GPU_FAILS && played->is_red;
    if (report->status == STATUS_NOT_RUN && !play->fails_fast && !may_be_vague)
        return "a case did not run";
    if (report->status == STATUS_PASSED && !play->fails_fast &&
        (kind == FAILS || kind == CRASHES || kind == POISONS || kind == RETURNS_EARLY))
        return "a broken case passed";
    if (report->culprit != CATALOG_NONE && !can_cause_failure(play, report->culprit, index))
        return "a wrong culprit";
    if (report->cause == CAUSE_RETRY && play_retries_of(play, index) == 0)
        return "a retry that nobody asked for";
    if (report->cause == CAUSE_MEMORY && kind != LACKS_MEMORY)
        return "memory was blamed for another failure";
    if (report->cause == CAUSE_TRACING && kind != HATES_TRACER)
        return "tracing was blamed for another failure";
    if (report->cause == CAUSE_CONTENTION && kind != CLASHES && !may_be_vague)
        return "contention was blamed for another failure";
    /* Splitting can hide an order dependency, but one that was seen must not be excused. */
    if (report->met_order && kind < KNOWN_FAILS && !passes_by_hand && !played->is_red &&
        play->retries == 0)
        return "a failure of the command's own was excused";
    return NULL;
}

static const char *find_fault(struct arena *arena, const struct play *play)
{
    static struct played played;
    bool passes[MOST_CASES];
    bool is_flaky = false;
    for (size_t i = 0; i < play->count; i++)
        is_flaky |= play->kinds[i] == FAILS_ONCE && play_retries_of(play, i) == 0;
    bool passes_by_hand = play_by_hand(arena, play, passes);
    bool is_sound = passes_by_hand && !is_flaky && !has_kind(play, KNOWN_BREAKS_EXIT);
    /* Only batches and retries can hide how cases affect each other. */
    bool hides_nothing =
        play->arrangement == ARRANGEMENT_KEPT && play->retries == 0 && !has_kind(play, FAULTS);
    play_against_inquiry(arena, play, &played);
    /* A case's one failure may be spent on trying a GPU, or be put down to one that seems bad. */
    if (play->machine != ONE_GPU)
        is_flaky &= played.has_flaked && !(play->machine == TWO_GPUS && played.has_retired[1]);
    bool is_broken = is_flaky || (hides_nothing && !passes_by_hand) || play->always_leaks ||
                     has_kind(play, FAILS) || has_kind(play, CRASHES) || has_kind(play, POISONS) ||
                     has_kind(play, RETURNS_EARLY) ||
                     (has_kind(play, LEAKS) && (!has_kind(play, FAULTS) || play->retries == 0));
    if ((is_broken || played.has_crashed_at_exit) && !played.is_red)
        return "a false green";
    if (is_sound && played.is_red && !may_be_misled(play, &played))
        return "a false red";
    if (played.summary.unchecked || played.summary.unexamined > 0)
        return "something was left unchecked";
    for (size_t i = 0; i < play->count; i++) {
        const char *fault = find_fault_of_case(play, &played, i, passes[i]);
        if (fault)
            return fault;
    }
    return find_fault_of_gpus(play, &played);
}

static size_t check(const struct play *play)
{
    struct arena arena = {0};
    const char *fault = find_fault(&arena, play);
    if (fault)
        print_error("%s: %s\n", fault, play_describe(&arena, play));
    arena_free(&arena);
    return fault != NULL;
}

/* Counts through all ways to put the cases into batches. Returns false after the last. */
static bool next_batches(struct play *play)
{
    for (size_t i = play->count; i-- > 1;) {
        size_t highest = 0;
        for (size_t earlier = 0; earlier < i; earlier++)
            highest = MAX(highest, play->batch_of[earlier]);
        if (play->batch_of[i]++ <= highest)
            return true;
        play->batch_of[i] = 0;
    }
    return false;
}

static bool next_program(struct play *play)
{
    for (size_t i = 0; i < play->count; i++) {
        play->kinds[i] = (enum kind)((play->kinds[i] + 1) % KIND_COUNT);
        if (play->kinds[i] != PASSES)
            return true;
    }
    return false;
}

enum {
    OPTIONS = 16,
    MOST_FAULTS = 20,
};

static void set_options(struct play *play, size_t bits)
{
    play->retries = bits & 1;
    play->fails_fast = bits & 2;
    play->is_crowded = (bits & 4) && play->arrangement != ARRANGEMENT_KEPT;
    play->always_leaks = bits & 8;
}

static size_t check_arrangements(struct play *play, size_t options)
{
    play->arrangement = ARRANGEMENT_KEPT;
    set_options(play, options);
    size_t faults = check(play);
    for (play->arrangement = ARRANGEMENT_SPLIT; play->arrangement <= ARRANGEMENT_JOINED;
         play->arrangement++) {
        set_options(play, options);
        do
            faults += check(play);
        while (next_batches(play));
    }
    return faults;
}

static void check_all(size_t count, size_t options, enum machine machine)
{
    static struct play play;
    size_t faults = 0;
    play = (struct play){.count = count, .machine = machine};
    do
        for (size_t bits = 0; bits < options; bits++)
            faults += check_arrangements(&play, bits);
    while (faults < MOST_FAULTS && next_program(&play));
    assert_int_equal(faults, 0);
}

/* The sanitizers make each play many times slower, and look for other faults than these tests. */
#ifdef RTEST_SANITIZED
enum {
    EXHAUSTIVE_CASES = 2,
    RANDOM_PLAYS = 5000
};
#else
enum {
    EXHAUSTIVE_CASES = 3,
    RANDOM_PLAYS = 100000
};
#endif

static void every_short_program_holds_under_all_options(void **state)
{
    (void)state;
    for (size_t count = 1; count <= EXHAUSTIVE_CASES; count++)
        check_all(count, OPTIONS, ONE_GPU);
}

/* The longest take too long under all options, which the random programs have. */
static void every_short_program_holds_on_two_gpus(void **state)
{
    (void)state;
    for (enum machine machine = TWO_GPUS; machine < MACHINE_COUNT; machine++)
        for (size_t count = 1; count <= EXHAUSTIVE_CASES; count++)
            check_all(count, count < EXHAUSTIVE_CASES ? OPTIONS : 1, machine);
}

/* `make simulate` sets the variable, since one more case takes thirty times as long. */
static void every_longer_program_holds(void **state)
{
    size_t count = 0;
    (void)state;
    if (!getenv("SIMULATED_CASES"))
        skip();
    assert_true(number_parse_count(getenv("SIMULATED_CASES"), &count));
    for (enum machine machine = ONE_GPU; machine < MACHINE_COUNT; machine++)
        check_all(count, 1, machine);
}

/* Cases that are simply broken make a program red at once, so each draws from a few kinds. */
static void random_long_programs_hold(void **state)
{
    static struct play play;
    uint64_t seed = 1;
    size_t faults = 0;
    (void)state;
    for (size_t round = 0; round < RANDOM_PLAYS && faults < MOST_FAULTS; round++) {
        enum kind few[4];
        size_t batches = 1;
        for (size_t i = 0; i < COUNT_OF(few); i++)
            few[i] = (enum kind)unit_random(&seed, KIND_COUNT);
        play.machine = round % 4 > 0 ? ONE_GPU : (enum machine)unit_random(&seed, MACHINE_COUNT);
        play.count = 5 + unit_random(&seed, 4);
        play.arrangement = (enum arrangement)(ARRANGEMENT_KEPT + unit_random(&seed, 3));
        for (size_t i = 0; i < play.count; i++) {
            play.kinds[i] = few[unit_random(&seed, COUNT_OF(few))];
            play.batch_of[i] =
                i > 0 && play.arrangement != ARRANGEMENT_KEPT ? unit_random(&seed, batches + 1) : 0;
            batches = MAX(batches, play.batch_of[i] + 1);
        }
        set_options(&play, unit_random(&seed, OPTIONS / 2));
        play.is_busy = unit_random(&seed, 2) > 0;
        play.retries_every_other = unit_random(&seed, 2) > 0;
        faults += check(&play);
    }
    assert_int_equal(faults, 0);
}

static const char *repeated(struct arena *arena, const char *before, char letter, size_t count,
                            const char *after)
{
    char *middle = arena_alloc(arena, count + 1);
    memset(middle, letter, count);
    return str_concat(arena, before, middle, after);
}

static const struct played *played_as(struct arena *arena, const struct play *play)
{
    struct played *played = ARENA_NEW(arena, struct played);
    play_against_inquiry(arena, play, played);
    return played;
}

static size_t count_victims_of(const struct played *played, size_t count, size_t culprit)
{
    size_t victims = 0;
    for (size_t i = 0; i < count; i++)
        victims += played->cases[i].cause == CAUSE_VICTIM && played->cases[i].culprit == culprit;
    return victims;
}

static void a_culprit_is_found_behind_plain_failures(void **state)
{
    const struct play play = play_spelled(repeated(*state, "FFFFFP", '.', 200, "F"));
    const struct played *played = played_as(*state, &play);
    assert_int_equal(count_victims_of(played, play.count, 5), 200);
    assert_in_range(played->processes, 1, 30);
}

static void culprits_side_by_side_are_told_from_their_victims(void **state)
{
    const struct play play = play_spelled(repeated(*state, "PPPPPP", '.', 20, ""));
    assert_int_equal(count_victims_of(played_as(*state, &play), play.count, 5), 20);
}

static void a_culprit_that_passes_is_named_for_the_failure_that_stands(void **state)
{
    const struct play play = play_spelled(".g.....");
    const struct played *played = played_as(*state, &play);
    assert_int_equal(played->cases[2].status, STATUS_FAILED);
    assert_int_equal(played->cases[2].culprit, 1);
    assert_int_equal(count_victims_of(played, play.count, 1), 4);
}

static void a_culprit_that_passes_is_named_although_its_victims_are_slow(void **state)
{
    struct play play = play_spelled(repeated(*state, "g", '.', 60, ""));
    play.case_seconds = 1;
    assert_int_equal(count_victims_of(played_as(*state, &play), play.count, 0), 59);
}

static void a_broken_suite_runs_about_twice(void **state)
{
    for (const char *letter = "FP"; *letter; letter++) {
        const struct play play = play_spelled(repeated(*state, "", *letter, 100, ""));
        const struct played *played = played_as(*state, &play);
        assert_int_equal(played->case_runs, 100 + 99 + 2);
        assert_int_equal(played->processes, 4);
    }
}

/* Each of these flakes passes in the command's own order, and then does not come back. */
static void examining_at_most_doubles_the_time(void **state)
{
    struct play play = play_spelled(repeated(*state, "", 'o', 40, "."));
    play.arrangement = ARRANGEMENT_SPLIT;
    play.case_seconds = 10;
    for (size_t i = 0; i < play.count; i++)
        play.batch_of[i] = i % 8;
    const struct played *played = played_as(*state, &play);
    assert_true(played->is_red);
    assert_in_range(played->seconds, 410, 2 * 410 + BUDGET_FINISHING_SECONDS);
}

/* The first known failure breaks the others, which are still being examined when the clash is. */
static void the_own_order_lacks_known_failures_that_are_still_examined(void **state)
{
    struct play play = play_spelled("ppppc");
    play.arrangement = ARRANGEMENT_SPLIT;
    play.batch_of[4] = 1;
    play.is_busy = play.fails_fast = true;
    assert_false(played_as(*state, &play)->is_red);
}

static void a_half_that_dies_on_a_bad_gpu_takes_over_no_failure_at_exit(void **state)
{
    struct play play = play_spelled("MMdMe");
    play.arrangement = ARRANGEMENT_JOINED;
    play.machine = BAD_GPU_CRASHES;
    play.batch_of[1] = play.batch_of[2] = play.batch_of[4] = play.retries = 1;
    play.is_crowded = play.is_busy = play.fails_fast = true;
    assert_true(played_as(*state, &play)->is_red);
}

static void a_green_program_runs_each_case_once(void **state)
{
    struct play play = play_spelled("..m.n.");
    assert_int_equal(played_as(*state, &play)->case_runs, play.count);
}

static void a_pass_in_quarantine_is_not_examined(void **state)
{
    struct play play = play_spelled(".i");
    play.arrangement = ARRANGEMENT_SPLIT;
    play.batch_of[1] = 1;
    const struct played *played = played_as(*state, &play);
    assert_int_equal(played->cases[1].status, STATUS_PASSED);
    assert_int_equal(played->case_runs, play.count);
}

static void each_case_has_its_own_retries(void **state)
{
    struct play play = play_spelled("oo");
    play.arrangement = ARRANGEMENT_JOINED;
    play.batch_of[1] = 1;
    play.retries = 1;
    play.retries_every_other = true;
    const struct played *played = played_as(*state, &play);
    assert_int_equal(played->cases[0].cause, CAUSE_RETRY);
    assert_int_equal(played->cases[1].status, STATUS_FAILED);
}

int run_inquiry_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_short_program_holds_under_all_options),
        UNIT_TEST(every_short_program_holds_on_two_gpus),
        UNIT_TEST(every_longer_program_holds),
        UNIT_TEST(random_long_programs_hold),
        UNIT_TEST(a_culprit_is_found_behind_plain_failures),
        UNIT_TEST(culprits_side_by_side_are_told_from_their_victims),
        UNIT_TEST(a_culprit_that_passes_is_named_for_the_failure_that_stands),
        UNIT_TEST(a_culprit_that_passes_is_named_although_its_victims_are_slow),
        UNIT_TEST(a_broken_suite_runs_about_twice),
        UNIT_TEST(examining_at_most_doubles_the_time),
        UNIT_TEST(the_own_order_lacks_known_failures_that_are_still_examined),
        UNIT_TEST(a_half_that_dies_on_a_bad_gpu_takes_over_no_failure_at_exit),
        UNIT_TEST(a_green_program_runs_each_case_once),
        UNIT_TEST(a_pass_in_quarantine_is_not_examined),
        UNIT_TEST(each_case_has_its_own_retries),
    };
    return cmocka_run_group_tests_name("inquiry", tests, NULL, NULL);
}
