/* Follows ctest's part of a log, which may hold several of its runs, or its own LastTest.log. */
#ifndef RTEST_IMPORT_CTEST_LOG_H
#define RTEST_IMPORT_CTEST_LOG_H

#include "import/transcript.h"

struct logged_test {
    struct recorded_test record;
    struct transcript transcript;
    bool is_verbose;
};

/* Zeroed but for `importer`, it is ready. */
struct ctest_log {
    struct importer *importer;
    bool was_seen;
    struct arena scratch; /* for a line */
    /* The run that is under way. */
    struct arena arena;
    bool is_running;
    VEC(struct logged_test *) tests;
    struct map by_number;
    struct logged_test *printing_test; /* whose output --output-on-failure would be showing */
};

/* Returns whether the line is ctest's or one of its tests'. It is clean text with its LF. */
bool ctest_log_read(struct ctest_log *log, const char *line);
void ctest_log_finish(struct ctest_log *log);

/* For a reader of another form of log. A test that starts again is repeated by ctest. */
struct logged_test *ctest_log_start_test(struct ctest_log *log, size_t number, const char *name);
void ctest_log_end_test(struct ctest_log *log, struct logged_test *test,
                        struct ctest_verdict verdict, double seconds);
/* Reports the run's tests. */
void ctest_log_end_run(struct ctest_log *log);

#endif
