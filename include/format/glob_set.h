/* Many patterns, matched in one pass over the text.
 *
 * An Aho-Corasick automaton looks for the longest plain run of each pattern, and only the patterns
 * whose run occurs are tried. So the time does not grow with the number of patterns. */
#ifndef RTEST_FORMAT_GLOB_SET_H
#define RTEST_FORMAT_GLOB_SET_H

#include <stdint.h>

#include "base/str.h"

#define GLOB_NONE SIZE_MAX

struct glob_set;

/* Borrows the patterns. */
struct glob_set *glob_set_compile(struct arena *arena, const str_list *patterns);

/* The position of the first pattern that matches, or GLOB_NONE. */
size_t glob_set_first(const struct glob_set *set, const char *text);

/* The position of a pattern that is this very text, or GLOB_NONE. */
size_t glob_set_find(const struct glob_set *set, const char *text);

/* Calls visit(context, position) for every pattern that matches, possibly more than once. */
void glob_set_each(const struct glob_set *set, const char *text, void (*visit)(void *, size_t),
                   void *context);

#endif
