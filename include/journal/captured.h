/* The file beside a process's log that holds what its framework captured of each case. Each line
 * is a JSON object with the `index` of a case's place and its `output`. */
#ifndef RTEST_JOURNAL_CAPTURED_H
#define RTEST_JOURNAL_CAPTURED_H

#include "base/str.h"

/* One line, with its line break. */
const char *captured_format(struct arena *arena, size_t index, const char *output);

/* NULL if the file lacks the case, or is gone. */
const char *captured_find(struct arena *arena, const char *path, size_t index);

#endif
