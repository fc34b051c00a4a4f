/* Plays short programs against the inquiry in every arrangement, and compares what it reports with
 * what each program does by hand. */
#include "simulator.h"
#include "unit.h"
#include <stdlib.h>

static bool has_kind(const struct play *play, enum kind kind)
{
    for (size_t i = 0; i < play->count; i++)
        if (play->kinds[i] == kind)
            return true;
    return false;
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
    if (report->status == STATUS_NOT_RUN && !play->fails_fast)
        return "a case did not run";
    if (report->status == STATUS_PASSED && !play->fails_fast &&
        (kind == FAILS || kind == CRASHES || kind == POISONS || kind == RETURNS_EARLY))
        return "a broken case passed";
    if (report->culprit != CATALOG_NONE && !can_cause_failure(play, report->culprit, index))
        return "a wrong culprit";
    if (report->cause == CAUSE_RETRY && play->retries == 0)
        return "a retry that nobody asked for";
    if (report->cause == CAUSE_MEMORY && kind != LACKS_MEMORY)
        return "memory was blamed for another failure";
    if (report->cause == CAUSE_CONTENTION && kind != CLASHES)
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
    bool is_flaky = has_kind(play, FAILS_ONCE) && play->retries == 0;
    bool is_sound = play_by_hand(arena, play, passes) && !is_flaky;
    bool is_broken = is_flaky || play->always_leaks || has_kind(play, FAILS) ||
                     has_kind(play, CRASHES) || has_kind(play, POISONS) ||
                     has_kind(play, RETURNS_EARLY) ||
                     (has_kind(play, LEAKS) && (!has_kind(play, FAULTS) || play->retries == 0));
    play_against_inquiry(arena, play, &played);
    if (is_broken && !played.is_red)
        return "a false green";
    if (is_sound && played.is_red)
        return "a false red";
    if (played.summary.unchecked || played.summary.unexamined > 0)
        return "something was left unchecked";
    for (size_t i = 0; i < play->count; i++) {
        const char *fault = find_fault_of_case(play, &played, i, passes[i]);
        if (fault)
            return fault;
    }
    return NULL;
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

static void check_all(size_t count, size_t options)
{
    static struct play play;
    size_t faults = 0;
    play = (struct play){.count = count};
    do
        for (size_t bits = 0; bits < options; bits++)
            faults += check_arrangements(&play, bits);
    while (faults < MOST_FAULTS && next_program(&play));
    assert_int_equal(faults, 0);
}

static void every_program_of_up_to_three_cases_holds_under_all_options(void **state)
{
    (void)state;
    for (size_t count = 1; count <= 3; count++)
        check_all(count, OPTIONS);
}

static void every_program_of_four_cases_holds(void **state)
{
    (void)state;
    if (getenv("FOUR"))
        check_all(4, 1);
}

/* Cases that are simply broken make a program red at once, so each draws from a few kinds. */
static void longer_programs_hold(void **state)
{
    static struct play play;
    uint64_t seed = 1;
    size_t faults = 0;
    (void)state;
    for (size_t round = 0; round < 100000 && faults < MOST_FAULTS; round++) {
        enum kind few[4];
        size_t batches = 1;
        for (size_t i = 0; i < COUNT_OF(few); i++)
            few[i] = (enum kind)unit_random(&seed, KIND_COUNT);
        play.count = 5 + unit_random(&seed, 4);
        play.arrangement = (enum arrangement)(ARRANGEMENT_KEPT + unit_random(&seed, 3));
        for (size_t i = 0; i < play.count; i++) {
            play.kinds[i] = few[unit_random(&seed, COUNT_OF(few))];
            play.batch_of[i] =
                i > 0 && play.arrangement != ARRANGEMENT_KEPT ? unit_random(&seed, batches + 1) : 0;
            batches = MAX(batches, play.batch_of[i] + 1);
        }
        set_options(&play, unit_random(&seed, OPTIONS / 2));
        faults += check(&play);
    }
    assert_int_equal(faults, 0);
}

int run_inquiry_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(every_program_of_up_to_three_cases_holds_under_all_options),
        UNIT_TEST(every_program_of_four_cases_holds),
        UNIT_TEST(longer_programs_hold),
    };
    return cmocka_run_group_tests_name("inquiry", tests, NULL, NULL);
}
