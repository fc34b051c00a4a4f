/* GoogleTest's patterns: '*' is any text and '?' any byte. There are no escapes. */
#ifndef RTEST_FORMAT_GLOB_H
#define RTEST_FORMAT_GLOB_H

#include <stdbool.h>

bool glob_match(const char *pattern, const char *text);

/* True only if `wide` matches every text that `narrow` does. */
bool glob_covers(const char *wide, const char *narrow);

bool glob_is_literal(const char *pattern);

#endif
