/* Chooses cases so that they cover the most for their time. It knows nothing of the budget: it
 * offers cases, the most useful first, and the caller takes those that fit. */
#ifndef RTEST_SELECT_COVER_H
#define RTEST_SELECT_COVER_H

#include "select/axes.h"

/* What there is to cover, from the most important. An axis counts only where it varies. */
enum cover_level {
    COVER_TESTS,
    COVER_VALUES,        /* each by some test of its suite */
    COVER_PAIRS,         /* likewise; the test itself counts as one more axis */
    COVER_PAIRS_IN_TEST, /* each pair of values by each test that has it */
    COVER_LEVELS,
};

enum {
    COVER_MOST_PAIRED_AXES = 12 /* since the work grows with their square */
};

struct cover_case {
    struct case_axes axes;
    double seconds;
    double start_seconds; /* its test's part of what starting its program costs */
    bool has_failed;      /* it is offered right after every test is covered */
    bool was_skipped;     /* so it covers nothing, however quick it is */
    bool is_kept;         /* set it beforehand for a case that stays whatever happens */
};

struct cover_count {
    size_t kept;
    size_t total;
};

struct coverage {
    struct cover_count of[COVER_LEVELS];
    str_list lost_tests;
};

/* Offers each case that is not kept yet to `take`, once, and marks those that are taken. Among
 * equally good cases the earlier one comes first. */
struct coverage cover_choose(struct arena *arena, struct cover_case *cases, size_t count,
                             bool (*take)(void *context, size_t index), void *context);

#endif
