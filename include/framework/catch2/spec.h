/* Specs that select given cases.
 *
 * Catch2 tries each line of a spec on each case, so a line for each name takes minutes in a large
 * program. A line of the form "prefix*"~"a"~"b" tries its exceptions only on the cases with that
 * prefix, and the cheapest mix of both kinds is chosen. */
#ifndef RTEST_FRAMEWORK_CATCH2_SPEC_H
#define RTEST_FRAMEWORK_CATCH2_SPEC_H

#include "framework/catalog.h"

/* Lines for --input-file that select the cases with wanted[i]. Other cases come along only where
 * Catch2 cannot tell them from those. */
str_list catch2_spec_for(struct arena *arena, struct catalog *catalog, const bool *wanted);

/* The narrowest spec that a name alone gives. */
const char *catch2_spec_for_name(struct arena *arena, const char *name);

#endif
