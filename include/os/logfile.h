/* A log of bounded size. Past its head it keeps only the tail, which is written on closing. */
#ifndef RTEST_OS_LOGFILE_H
#define RTEST_OS_LOGFILE_H

#include "base/error.h"

enum {
    LOGFILE_HEAD = 32 * 1024 * 1024,
    LOGFILE_TAIL = 1024 * 1024,
};

struct logfile;

/* NULL on failure. */
struct logfile *logfile_create(const char *path, struct error *err);
void logfile_add(struct logfile *log, const char *bytes, size_t length);
void logfile_flush(struct logfile *log);
bool logfile_is_whole(struct logfile *log, struct error *err);
bool logfile_close(struct logfile *log, struct error *err);

#endif
