/* Reads the lines that --gtest_stream_result_to sends. */
#ifndef RTEST_FRAMEWORK_GTEST_STREAM_H
#define RTEST_FRAMEWORK_GTEST_STREAM_H

#include "base/str.h"

enum gtest_event_kind {
    GTEST_EVENT_OTHER,
    GTEST_PROGRAM_START,
    GTEST_ITERATION_START,
    GTEST_SUITE_START,
    GTEST_CASE_START,
    GTEST_PART, /* a failure, a skip or a SUCCEED; the stream does not say which */
    GTEST_CASE_END,
    GTEST_SUITE_END,
    GTEST_PROGRAM_END,
};

struct gtest_event {
    enum gtest_event_kind kind;
    const char *name; /* of a suite, or of a case without its suite */
    bool passed;      /* false for a skipped case too */
    double seconds;
    const char *file;
    int line;
    const char *message;
};

/* Strings are never NULL, and live in `arena`. */
struct gtest_event gtest_stream_parse(struct arena *arena, const char *line, size_t length);

#endif
