/* Recognises the reports of ASan, LSan, MSan, TSan, valgrind and compute-sanitizer. */
#ifndef RTEST_JUDGE_SANITIZER_H
#define RTEST_JUDGE_SANITIZER_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the line opens or sums up a report of at least one error. */
bool sanitizer_line_reports(const char *line, size_t length);

#endif
