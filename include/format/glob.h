/* GoogleTest's patterns: '*' is any text and '?' any byte. */
#ifndef RTEST_FORMAT_GLOB_H
#define RTEST_FORMAT_GLOB_H

#include "base/str.h"

/* What stands in a pattern for a '*' and a '?' that match only themselves. GoogleTest has none. */
#define GLOB_PLAIN_WILDCARDS "\x01\x02"

/* The character of a pattern that matches only `c`, and the reverse. */
char glob_plain(char c);
char glob_meaning(char c);

/* The pattern that matches only this text. */
char *glob_for_text(struct arena *arena, const char *text);

bool glob_match(const char *pattern, const char *text);

/* True only if `wide` matches every text that `narrow` does. */
bool glob_covers(const char *wide, const char *narrow);

bool glob_is_literal(const char *pattern);

#endif
