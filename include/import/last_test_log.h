/* Reads the Testing/Temporary/LastTest.log that ctest leaves. */
#ifndef RTEST_IMPORT_LAST_TEST_LOG_H
#define RTEST_IMPORT_LAST_TEST_LOG_H

#include "import/ctest_log.h"

enum last_test_part {
    LAST_TEST_ABSENT, /* no such log has started */
    LAST_TEST_BETWEEN,
    LAST_TEST_HEADING,
    LAST_TEST_OUTPUT_RULE, /* the dashes above the output */
    LAST_TEST_OUTPUT,
    LAST_TEST_FOOTING,
    LAST_TEST_REASON,
};

/* Zeroed but for `ctest`, it is ready. */
struct last_test_log {
    struct ctest_log *ctest;
    enum last_test_part part;
    struct logged_test *test;
    const char *complaint; /* what ctest said before the test's heading, or NULL */
    bool has_command;
    enum status status; /* that the reason on the next line is for */
    double seconds;
};

/* Returns whether the line is part of such a log. It is clean text with its LF. */
bool last_test_log_read(struct last_test_log *log, const char *line);
void last_test_log_finish(struct last_test_log *log);

#endif
