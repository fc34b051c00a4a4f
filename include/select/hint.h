/* Explains why a filter selected no case. */
#ifndef RTEST_SELECT_HINT_H
#define RTEST_SELECT_HINT_H

#include "select/select.h"

/* If `step` dropped cases: the words for that, with the filter and any near matches. Else NULL.
 * `step` is STEP_FILTER or STEP_OPTION. */
const char *hint_for_filter(struct arena *arena, const struct selector *selector,
                            const selection_list *programs, enum step step);

#endif
