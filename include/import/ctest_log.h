/* Follows ctest's part of a log, which may hold several of its runs. */
#ifndef RTEST_IMPORT_CTEST_LOG_H
#define RTEST_IMPORT_CTEST_LOG_H

#include "base/map.h"
#include "import/importer.h"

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

#endif
