/* The system call behind process_start. */
#ifndef RTEST_OS_POSIX_SPAWN_H
#define RTEST_OS_POSIX_SPAWN_H

#include <sys/types.h>

#include "os/posix/watch.h"
#include "os/process.h"

enum {
    /* As `output_fd`: it keeps rtest's process group and standard streams. */
    SPAWN_INTERACTIVE = -1
};

/* Starts `launch` in a new process group, with default signals and its output on `output_fd`.
 * `extra_variable` is a NAME=VALUE to add to its environment, or NULL. So may `watch` be. */
bool spawn(const struct launch *launch, int output_fd, const char *extra_variable,
           const struct watch *watch, pid_t *pid, struct error *err);

#endif
