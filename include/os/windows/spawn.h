/* The system call behind process_start. */
#ifndef RTEST_OS_WINDOWS_SPAWN_H
#define RTEST_OS_WINDOWS_SPAWN_H

#include "os/process.h"
#include "os/windows/system.h"

/* Starts `launch` inside `job`, in a new process group, with its output on the inheritable handle
 * `output`. If that is NULL, it keeps rtest's group and standard streams. `extra_variable` is a
 * NAME=VALUE to add to its environment, or NULL. If the launch is `traced`, the calling thread
 * becomes its debugger. Returns the process's handle, or NULL. */
HANDLE spawn(const struct launch *launch, HANDLE job, HANDLE output, const char *extra_variable,
             struct error *err);

#endif
