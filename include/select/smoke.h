/* Chooses the cases that say most within a time budget. The same input gives the same choice. */
#ifndef RTEST_SELECT_SMOKE_H
#define RTEST_SELECT_SMOKE_H

#include "journal/history.h"
#include "select/inventory.h"

struct smoke_count {
    size_t kept;
    size_t total;
};

struct smoke {
    str_list exclusions; /* sorted patterns that drop exactly the other cases */
    double seconds;      /* of the cases that stay */
    double all_seconds;
    struct smoke_count cases;
    struct smoke_count tests;
    struct smoke_count failed;   /* lately */
    struct smoke_count variants; /* types and parameters */
    size_t timed;                /* cases that the history has */
    str_list lost_tests;
};

struct smoke smoke_choose(struct arena *arena, const struct inventory *inventory,
                          const struct history *history, double budget);

#endif
