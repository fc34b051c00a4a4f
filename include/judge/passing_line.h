/* Knows the lines with which a test framework says that all is well, such as "No errors detected".
 * The default failure-regex does not apply to them. */
#ifndef RTEST_JUDGE_PASSING_LINE_H
#define RTEST_JUDGE_PASSING_LINE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether it has just the words of a line in some framework's `passing_output`. Colours, letter
 * case and punctuation do not matter. A count must be 0 where that line has 0, and is otherwise
 * free. */
bool passing_line_is(const char *line, size_t length);

#endif
