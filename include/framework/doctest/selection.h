/* Options that select given cases. A range of them costs nothing and is always exact. A name is
 * exact only if it has no wildcard and no other case shares it, in any suite or letter case. */
#ifndef RTEST_FRAMEWORK_DOCTEST_SELECTION_H
#define RTEST_FRAMEWORK_DOCTEST_SELECTION_H

#include "framework/framework.h"

struct doctest_selection {
    str_list options;
    bool is_exact;
    bool is_range; /* which counts in the order of the listing */
};

/* For `request->wanted`. It has no options if that holds no case. */
struct doctest_selection doctest_select(struct arena *arena, const struct batch_request *request);

/* The pattern that comes nearest to a name. */
const char *doctest_pattern_for(struct arena *arena, const char *name);

#endif
