/* The part of an observer that Catch2 and doctest have in common. Each writes an XML report as it
 * runs, in which a case holds its sections and its remarks: failures, skips and warnings. Without
 * that report, the console stands in. */
#ifndef RTEST_FRAMEWORK_XML_OBSERVER_H
#define RTEST_FRAMEWORK_XML_OBSERVER_H

#include "framework/console_tally.h"
#include "framework/recent_output.h"
#include "framework/report_tail.h"

enum remark_kind {
    REMARK_NONE, /* as of an assertion that passed */
    REMARK_WARNING,
    REMARK_FAILURE,
    REMARK_SKIP,
};

/* Each adapter's own state comes after this. */
struct xml_observer {
    struct observer base;
    struct arena *arena;
    struct expected_cases cases;
    struct console_tally console;
    struct report_tail tail;
    bool has_no_console; /* the report takes its place, so its remarks are printed */
    struct buffer line;
    struct buffer text; /* since the last start tag */

    /* Of the open case. */
    struct arena case_arena;
    struct outcome open;
    struct outcome skip;
    const char *file;
    int line_number;
    str_list sections;
    struct buffer captured;
    bool has_crashed;

    /* Of the open remark. */
    struct buffer remark;
    const char *remark_file;
    int remark_line;

    struct recent_output recent;
    size_t failed;
    bool has_ignored_failure;
    bool has_tolerated_failure; /* which doctest's --abort-after counts too */
    bool has_forked;
};

void xml_observer_init(struct xml_observer *self, struct arena *arena,
                       const struct report_syntax *syntax);

/* For struct report_syntax and struct framework. */
void xml_observer_read_text(void *context, const char *text, size_t length);
void xml_observer_resume(void *context, bool was_closed);
void xml_observer_catch_up(struct observer *observer);

/* A line of output without colours and its line break. Valid until the next call. */
const char *xml_observer_clean_line(struct xml_observer *self, const char *line, size_t length);
/* The parts of a line that is all the framework's, or else all the test's. */
struct line_parts xml_observer_take_line(struct xml_observer *self, bool is_frameworks,
                                         const char *line, size_t length);

/* Valid until the next case opens. NULL if the tag lacks it. */
const char *xml_observer_attribute(struct xml_observer *self, const struct xml_tag *tag,
                                   const char *name);

/* For a case that its source turns off. */
void xml_observer_skip_case(struct xml_observer *self, const struct xml_tag *tag, const char *suite,
                            const char *reason);

/* Both take the location from the tag. */
void xml_observer_open_case(struct xml_observer *self, const struct xml_tag *tag,
                            const char *suite);
void xml_observer_open_remark(struct xml_observer *self, const struct xml_tag *tag);

/* Adds the text of the element that ends, if it has any, between two other texts. */
void xml_observer_add_text(struct xml_observer *self, struct buffer *to, const char *before,
                           const char *after);
void xml_observer_close_remark(struct xml_observer *self, enum remark_kind kind);

/* Takes the text of the element that ends as output of the case. */
void xml_observer_add_output(struct xml_observer *self);

/* Tells `open`, which has its status by now. A case that has crashed stays open. */
void xml_observer_close_case(struct xml_observer *self);

/* `own_file` is where the command's own reporter writes, or NULL for the output. */
struct conclusion xml_observer_conclude(struct xml_observer *self, const char *report,
                                        enum reporter_kind reporter, const char *own_file);

/* The absolute path of the file that the command names for its reporter. NULL if `name` is, or if
 * it stands for the process's output. */
const char *xml_observer_own_path(struct arena *arena, const struct launch *launch,
                                  const char *name);

#endif
