/* Finds the reports of ASan, LSan, MSan, TSan, UBSan, valgrind and compute-sanitizer in a process's
 * output, or in a log file. */
#ifndef RTEST_JUDGE_SANITIZER_H
#define RTEST_JUDGE_SANITIZER_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/str.h"

/* What follows the place in a report of UBSan. */
#define SANITIZER_UNDEFINED ": runtime error: "

/* When an rtest inside another prints a report, it adds this to the lines that a reader would
 * notice. The outer one gets the verdict on that report with the inner one's results. */
#define SANITIZER_INNER_MARK " [inner rtest]"

struct sanitizer_report {
    const char *line;          /* the one that opens it, or that sums up */
    const char *printing_case; /* or NULL */
    const char *file;          /* the log that holds it, or NULL if it was printed */
    struct buffer text;        /* the output from there on, up to a limit or the end of the case */
    bool is_summary;
    bool is_doubtful;                    /* compute-sanitizer's summary may yet take it back */
    const struct checker_output *source; /* NULL unless valgrind or compute-sanitizer wrote it */
};

typedef VEC(struct sanitizer_report) sanitizer_reports;

/* With only `arena` set, it is ready for a process's output. */
struct sanitizer_reader {
    struct arena *arena;
    const char *file;               /* the log that is read instead, or NULL */
    bool has_cases;                 /* that log's program does, so it may have death tests */
    struct sanitizer_reader *inner; /* takes the lines with SANITIZER_INNER_MARK instead; or NULL */
    sanitizer_reports reports;
    struct map sources; /* by the process that the lines name */
};

/* Whether any of these lines may matter. It is much faster than sanitizer_read on each. */
bool sanitizer_may_report(const char *lines, size_t length);

/* Keeps the first report of each case, and the first outside the cases. Of a log it keeps all. */
void sanitizer_read(struct sanitizer_reader *reader, const char *line, size_t length,
                    const char *printing_case);

/* Every report in an excerpt of output. */
sanitizer_reports sanitizer_find_all(struct arena *arena, const char *output);

/* Whether the line opens or sums up a report of one of the compilers' sanitizers. */
bool sanitizer_opens_report(const char *line);

/* JSON cannot take the mark. There each result is one line, whose `sanitizer_report` serves. */
bool sanitizer_has_inner_mark(const char *line, size_t length);
/* Whether a reader may take the line for a report or a part of one, and it has no mark yet. */
bool sanitizer_needs_inner_mark(const char *line, size_t length);

/* The output without ASan's map of shadow bytes and its legend, which fill a screen. */
const char *sanitizer_drop_shadow(struct arena *arena, const char *output);

/* Whether the line is a checker's own, and counts no error although it may say "error". */
bool sanitizer_is_remark(const char *line, size_t length);

#endif
