/* Chooses the cases that say most within a time budget. The same input gives the same choice. */
#ifndef RTEST_SELECT_SMOKE_H
#define RTEST_SELECT_SMOKE_H

#include "journal/history.h"
#include "select/cover.h"
#include "select/inventory.h"

struct smoke_request {
    const struct inventory *inventory;
    const run_list *runs; /* that the inventory is of */
    const struct history *history;
    size_t jobs; /* of -j, or 0 */
    double budget;
};

struct smoke {
    str_list exclusions;  /* sorted patterns that drop exactly the other cases */
    double seconds;       /* that the job will take with them */
    double fixed_seconds; /* of those, for the listings and the cases that have to stay */
    double all_seconds;   /* that it takes without them */
    struct coverage coverage;
    struct cover_count cases;
    struct cover_count failed; /* lately */
    size_t measured;           /* cases that have a time */
    size_t estimated;          /* that have none, but their test has */
    size_t unknown;            /* the rest, which all stay */
};

struct smoke smoke_choose(struct arena *arena, const struct smoke_request *request);

#endif
