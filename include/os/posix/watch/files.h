/* What each thing that a process does to a file lets it learn, and what it changes. */
#ifndef RTEST_OS_POSIX_WATCH_FILES_H
#define RTEST_OS_POSIX_WATCH_FILES_H

#include "os/posix/watch/tracee.h"

enum file_action {
    FILE_PROBE,   /* as `access` does */
    FILE_EXAMINE, /* as `stat` does */
    FILE_EXECUTE,
    FILE_MAKE,    /* which fails if it exists */
    FILE_REPLACE, /* whether it exists or not */
    FILE_CHANGE,  /* so what it was still shows */
    FILE_REMOVE,
};

void files_act(struct tracee *tracee, const struct found *file, enum file_action action);

/* `flags` are those of `open`. */
void files_open(struct tracee *tracee, const struct found *file, int flags);

#endif
