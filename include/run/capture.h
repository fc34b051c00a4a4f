/* Where a process's output goes: to its log and, if it runs as written, on to the user and past the
 * failure-regex. */
#ifndef RTEST_RUN_CAPTURE_H
#define RTEST_RUN_CAPTURE_H

#include "base/excerpt.h"
#include "os/logfile.h"
#include "run/turn.h"

struct capture {
    struct arena *arena;
    struct turn *turn;
    const char *name;
    bool live;
    bool scans;
    const char *log_path; /* NULL until there is output, and if no log can be kept */
    struct logfile *log;
    struct excerpt excerpt;
    struct lines lines;
};

/* The capture must not move afterwards. `name` goes into the log's file name. */
void capture_open(struct capture *capture, struct arena *arena, struct turn *turn, const char *name,
                  bool live);
void capture_add(struct capture *capture, const char *bytes, size_t length);
void capture_close(struct capture *capture);

#endif
