/* What an edit of a testset adds to a set's cases and drops from them. */
#ifndef RTEST_SELECT_DIFFERENCE_H
#define RTEST_SELECT_DIFFERENCE_H

#include "journal/history.h"
#include "select/inventory.h"

struct case_change {
    const char *program;
    const char *name;
    bool is_added;
};

struct difference {
    VEC(struct case_change) changes; /* the added ones first */
    size_t added;
    size_t dropped;
    double seconds; /* by which the expected time grows, as far as the history tells */
    size_t untimed; /* changes that it does not tell of */
};

struct difference difference_between(struct arena *arena, const struct inventory *old,
                                     const struct inventory *new, const struct history *history);

/* "2 cases added, 5 dropped; expected time -1.2 s". */
char *difference_summary(struct arena *arena, const struct difference *difference);

#endif
