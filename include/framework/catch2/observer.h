/* Follows a Catch2 process by its XML report, and reads its console beside that or in its place. */
#ifndef RTEST_FRAMEWORK_CATCH2_OBSERVER_H
#define RTEST_FRAMEWORK_CATCH2_OBSERVER_H

#include "framework/xml_observer.h"

enum catch2_console_state {
    CATCH2_IN_TEXT,
    CATCH2_IN_HEADING, /* or in text that looks like one so far */
    CATCH2_IN_MESSAGE,
    CATCH2_IN_OTHER_ASSERTION,
    CATCH2_IN_SUMMARY,
};

struct catch2_observer {
    struct xml_observer xml;

    /* For the report. */
    struct buffer infos; /* that precede the next assertion */
    bool in_expression;
    enum remark_kind expression;
    bool has_unskipped_section;

    /* For the console. */
    enum catch2_console_state state;
    struct buffer heading; /* the lines between the last two rules */
    struct buffer place;   /* the lines after them */
    struct buffer section;
    bool continues_indented;
    bool has_run_others;
};

/* Why the tags excuse a failure of their case, or NULL. */
const char *catch2_expected_failure(const char *tags);

struct observer *catch2_observe(struct arena *arena);
struct line_parts catch2_read_line(struct observer *observer, const char *line, size_t length);
/* For when the output has ended. */
void catch2_end_console(struct catch2_observer *self);
struct conclusion catch2_conclude(struct observer *observer, const char *report);

#endif
