/* The lines of Boost.Test's plain-text log, and of the report at its end. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_LINE_H
#define RTEST_FRAMEWORK_BOOST_TEST_LINE_H

#include "base/str.h"

enum boost_line_kind {
    BOOST_LINE_TEXT,   /* a message, or what a test printed */
    BOOST_LINE_DETAIL, /* the same, but it has the form of a further line of an error */
    BOOST_LINE_BEGIN,
    BOOST_LINE_SEED,
    BOOST_LINE_ENTER,
    BOOST_LINE_LEAVE,
    BOOST_LINE_SKIP,
    BOOST_LINE_SUCCESS,
    BOOST_LINE_WARNING,
    BOOST_LINE_ERROR,
    BOOST_LINE_FATAL_ERROR, /* which ends its case */
    BOOST_LINE_CHECKPOINT, /* the last place that the case passed before an exception or a signal */
    BOOST_LINE_REMARK,     /* any other message of the framework's */
    BOOST_LINE_PASSED,     /* the report's verdict */
    BOOST_LINE_FAILED,
};

enum boost_unit_kind {
    BOOST_MODULE,
    BOOST_SUITE,
    BOOST_CASE,
};

struct boost_line {
    enum boost_line_kind kind;
    const char *file; /* or NULL. It starts with any text that a test left without a line break. */
    int number;
    enum boost_unit_kind unit;
    const char *name; /* of the unit; only ENTER and LEAVE give it without its suites */
    const char *text; /* the rest */
};

/* `line` has no colours and no line break. */
struct boost_line boost_line_read(struct arena *arena, const char *line);

/* The time that a LEAVE line gives. */
double boost_line_seconds(const struct boost_line *line);

#endif
