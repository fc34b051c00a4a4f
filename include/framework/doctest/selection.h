/* Options that select given cases. A range of them costs nothing and is always exact. A name is
 * exact only if it has no wildcard and no other case shares it, in any suite or letter case. */
#ifndef RTEST_FRAMEWORK_DOCTEST_SELECTION_H
#define RTEST_FRAMEWORK_DOCTEST_SELECTION_H

#include "framework/catalog.h"

struct doctest_selection {
    str_list options;
    bool is_exact;
    bool is_range; /* which counts in the order of the listing */
};

/* For the cases with wanted[i]. It has no options if there is none. */
struct doctest_selection doctest_select(struct arena *arena, struct catalog *catalog,
                                        const bool *wanted);

/* The pattern that comes nearest to a name. */
const char *doctest_pattern_for(struct arena *arena, const char *name);

#endif
