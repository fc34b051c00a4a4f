/* Writes a filter that selects given cases and is cheap for GoogleTest to apply. */
#ifndef RTEST_FRAMEWORK_GTEST_FILTER_H
#define RTEST_FRAMEWORK_GTEST_FILTER_H

#include "framework/catalog.h"

/* Selects the cases with wanted[i] and no others of the catalog, except those that no filter can
 * tell from a wanted one: twins, and some names that hold ':', '*' or '?'. */
char *gtest_short_filter(struct arena *arena, struct catalog *catalog, const bool *wanted);
/* The same in as few characters as it can, with each name cut where it differs from the others. */
char *gtest_brief_filter(struct arena *arena, struct catalog *catalog, const bool *wanted);

/* Whether the filter is the exact name of one case. Discovery writes a name as it is, even where
 * GoogleTest takes a ':' or a '-' in it for an operator, and so runs another case or none. */
bool gtest_filter_is_one_name(const char *filter);

#endif
