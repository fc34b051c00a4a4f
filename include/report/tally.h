/* Counts things by a text, such as skips by their reason. */
#ifndef RTEST_REPORT_TALLY_H
#define RTEST_REPORT_TALLY_H

#include "base/map.h"
#include "base/vec.h"

struct tally_row {
    const char *key;
    size_t count;
    const void *first; /* the item that came first */
    size_t order;
};

struct tally {
    struct arena *arena;
    VEC(struct tally_row *) rows;
    struct map by_key;
};

/* Borrows the key. */
struct tally_row *tally_add(struct tally *tally, const char *key, size_t count, const void *item);

/* Largest first; equals stay in their order. */
void tally_sort(struct tally *tally);

#endif
