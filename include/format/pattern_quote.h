/* Patterns in double quotes, which can hold any text. Inside them a backslash makes the next
 * character plain, so that `\*` is no wildcard. */
#ifndef RTEST_FORMAT_PATTERN_QUOTE_H
#define RTEST_FORMAT_PATTERN_QUOTE_H

#include "base/str.h"

/* The length of the pattern without quotes that `text` starts with, up to one of `ends`. As in the
 * name "a.py::test[1-2]", a ':' or a '-' ends nothing in brackets, and nor does "::" in a word. */
size_t pattern_length(const char *text, const char *ends);

/* Reads the quoted pattern that `text` starts with. Returns its length there, or 0 if its line
 * lacks the closing quote. */
size_t pattern_unquote(struct arena *arena, const char *text, const char **pattern);

/* The pattern as a testset has to spell it, which needs no quotes for most. NULL stays NULL. */
const char *pattern_quote(struct arena *arena, const char *pattern);

#endif
