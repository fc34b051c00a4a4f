/* Finds the few items of a list that an effect needs. Each takes about log2(count) tests. */
#ifndef RTEST_INQUIRY_NARROW_H
#define RTEST_INQUIRY_NARROW_H

#include "base/vec.h"

struct narrower {
    /* Sets shows[i] for each of the lists. Returns false if it could not test them all. */
    bool (*test)(void *context, const index_list *lists, size_t count, bool *shows);
    void *context;
    size_t width; /* how many it may be given at once; at least 1 */
};

enum {
    /* More would save little time, and cost many more tests. */
    NARROW_WIDEST = 4
};

/* `items` must show the effect, and the empty list must not. Leaves in it, in their order, items
 * of which none can be left out. If a test fails it returns false, and leaves the shortest list
 * that is known to show the effect. */
bool narrow(struct arena *arena, const struct narrower *narrower, index_list *items);

#endif
