/* Finds the reports of ASan, LSan, MSan, TSan, UBSan, valgrind and compute-sanitizer in a process's
 * output. */
#ifndef RTEST_JUDGE_SANITIZER_H
#define RTEST_JUDGE_SANITIZER_H

#include "base/buffer.h"
#include "base/str.h"

struct sanitizer_report {
    const char *line;          /* the one that opens it, or that sums up */
    const char *printing_case; /* or NULL */
    struct buffer text;        /* the output from there on, up to a limit or the end of the case */
    bool is_summary;
    int process; /* that valgrind names, or 0 */
};

typedef VEC(struct sanitizer_report) sanitizer_reports;

/* Whether any of these lines may matter. It is much faster than sanitizer_read on each. */
bool sanitizer_may_report(const char *lines, size_t length);

/* Keeps the first report of each case, and the first outside the cases. */
void sanitizer_read(struct arena *arena, sanitizer_reports *reports, const char *line,
                    size_t length, const char *printing_case);

#endif
