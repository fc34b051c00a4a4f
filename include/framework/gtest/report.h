/* GoogleTest's XML and JSON, as a report of a run or as a listing. */
#ifndef RTEST_FRAMEWORK_GTEST_REPORT_H
#define RTEST_FRAMEWORK_GTEST_REPORT_H

#include "framework/framework.h"

#define GTEST_NO_PLACE "unknown file"
#define GTEST_ENVIRONMENT_SUITE "NonTestSuiteFailure"

struct gtest_entry {
    struct outcome outcome; /* without a name, it is about the suite or the environment */
    const char *suite;
    size_t registered; /* in a listing: all cases of the program, whatever the filter */
    bool disabled;
    bool never_started;  /* whatever the status claims */
    bool is_only_listed; /* it has no status at all */
};

/* The entry is valid during the call. */
typedef void gtest_entry_handler(void *context, const struct gtest_entry *entry);

bool gtest_report_read(const char *path, gtest_entry_handler *handler, void *context,
                       struct error *err);

bool gtest_report_read_json(const char *path, gtest_entry_handler *handler, void *context,
                            struct error *err);

/* Whether a file that starts with this text is one of the two. */
bool gtest_recognises_report(const char *head);

/* Builds for Microsoft's ABI catch an access violation and the like, and go on to the next case. */
bool gtest_is_caught_crash(const struct outcome *outcome);

/* As outcome_add_message, without the line "Failed" that GoogleTest puts first. */
void gtest_add_message(struct arena *arena, struct outcome *outcome, const char *file, int line,
                       const char *message);
/* The same for "file:line\nmessage", the form that reports use. */
void gtest_add_located_message(struct arena *arena, struct outcome *outcome, const char *text);

#endif
