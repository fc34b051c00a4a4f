/* Reads what a running ctest prints, and the JUnit file that it writes at its end. */
#ifndef RTEST_CTEST_OUTPUT_H
#define RTEST_CTEST_OUTPUT_H

#include "base/lines.h"
#include "base/map.h"
#include "ctest/test.h"

/* Part of what ctest puts in the place of output that it has cut. */
#define CTEST_CUT_NOTICE "test output was removed since it exceeds the threshold"

#define CTEST_FAILED_LIST "The following tests FAILED:"

enum ctest_line_kind {
    CTEST_LINE_OTHER,
    CTEST_LINE_START,
    CTEST_LINE_RESULT,
};

struct ctest_line {
    enum ctest_line_kind kind;
    size_t number;
    const char *name;
    struct ctest_verdict verdict; /* of a result */
    double seconds;
    size_t total; /* the N of "1/N", or 0 */
};

/* Allocates only for a start or a result. A test's output can imitate either. */
struct ctest_line ctest_read_line(struct arena *arena, const char *text, size_t length);

/* ctest.exe breaks the result of some crashes in two. Returns the seconds if this is the second
 * line, else -1. */
double ctest_read_rest_of_result(const char *text);

/* Reads a line of the list that follows CTEST_FAILED_LIST, such as "  3 - name (Timeout)". */
struct ctest_line ctest_read_failed_line(struct arena *arena, const char *text);

/* Whether it is one that -V prints for a test, behind the test's number. */
bool ctest_line_is_relayed(const char *text, size_t length);

struct ctest_junit_handlers {
    void (*start)(void *context, const char *name);
    lines_handler *output; /* in pieces */
    /* A failure's verdict is `failed` unless this version of ctest says more. */
    void (*end)(void *context, struct ctest_verdict verdict, double seconds);
};

bool ctest_read_junit(struct arena *arena, const char *path,
                      const struct ctest_junit_handlers *handlers, void *context,
                      struct error *err);

/* A test's name -> a str_list of what it printed in each round, from ctest's log. A ctest that is
 * killed leaves that too. `started` is when that ctest began, by clock_wall. */
struct map ctest_logged_outputs(struct arena *arena, const char *directory, double started);

/* The verdict that a reason such as "Error regular expression found" gives; it may be NULL. */
struct ctest_verdict ctest_verdict_with_reason(enum status status, const char *reason);
struct ctest_verdict ctest_verdict_not_started(struct arena *arena, const char *reason);

/* The verdict for a <testcase> of ctest's, from its `status` and its child's `message`. */
struct ctest_verdict ctest_junit_verdict(struct arena *arena, const char *status,
                                         const char *message);

#endif
