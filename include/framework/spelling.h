/* A framework spells one name differently in its listing, its report and its console: it trims
 * it, wraps it, or puts a mark for each byte that is no text. */
#ifndef RTEST_FRAMEWORK_SPELLING_H
#define RTEST_FRAMEWORK_SPELLING_H

#include "base/str.h"

/* The length of such a mark at the start of `text`, or 0. A line break counts as one. */
size_t spelling_mark_length(const char *text);

/* The length of the text before the first mark. */
size_t spelling_plain_length(const char *text);

/* Without marks and outer spaces, in lower case. */
char *spelling_fold(struct arena *arena, const char *name);

/* Without marks, and without the spaces and hyphens that wrapping takes and adds. */
char *spelling_squeeze(struct arena *arena, const char *name);

#endif
