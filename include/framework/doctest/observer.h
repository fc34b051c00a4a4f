/* Follows a doctest process by its XML report, or else by its console. */
#ifndef RTEST_FRAMEWORK_DOCTEST_OBSERVER_H
#define RTEST_FRAMEWORK_DOCTEST_OBSERVER_H

#include "framework/xml_observer.h"

#define DOCTEST_SKIP "doctest's skip() decorator"
#define DOCTEST_MAY_FAIL "doctest's may_fail()"
#define DOCTEST_SHOULD_FAIL "doctest's should_fail()"
#define DOCTEST_EXPECTED_FAILURES "doctest's expected_failures()"

enum doctest_console_state {
    DOCTEST_IN_TEXT,
    DOCTEST_BEFORE_NAME,
    DOCTEST_AFTER_NAME,
    DOCTEST_IN_MESSAGE,
    DOCTEST_IN_SUCCESS,
};

struct doctest_observer {
    struct xml_observer xml;
    struct buffer suite;

    /* For the report. */
    const char *excuse;     /* that the open case has for a failure, or NULL */
    const char *time_limit; /* of that case, or NULL */
    bool in_remark;
    enum remark_kind remark;

    /* For the console. */
    enum doctest_console_state state;
    uint32_t heading_line; /* in the source */
    struct buffer subcase;
};

struct observer *doctest_observe(struct arena *arena);
struct line_parts doctest_read_line(struct observer *observer, const char *line, size_t length);
struct conclusion doctest_conclude(struct observer *observer, const char *report);

#endif
