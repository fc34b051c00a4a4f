/* Follows a process as a debugger does, so that a crash stops it while its stacks are still there.
 *
 * A launcher's children are followed until one is the test program. That one's children are left
 * alone, since they may be meant to crash. Windows reports only to the thread that has started the
 * process, so each tracer has a thread. */
#ifndef RTEST_OS_WINDOWS_TRACER_H
#define RTEST_OS_WINDOWS_TRACER_H

#include "os/process.h"
#include "os/windows/system.h"

/* A thread that has stopped on its way to end its process. */
struct crash {
    process_id process;
    process_id thread;
    HANDLE resumption; /* an event, to be set once. Until then the process stands still. */
};

struct tracer;

/* As `spawn`, for a launch that is `traced`. Sets *out unless it fails. */
HANDLE tracer_spawn(const struct launch *launch, HANDLE job, HANDLE output,
                    const char *extra_variable, struct tracer **out, struct error *err);

/* A crash that has happened since the last call, or NULL. Each one wakes the supervisor. */
const struct crash *tracer_take_crash(struct tracer *tracer);

/* What still runs is no longer stopped by a crash. */
void tracer_release(struct tracer *tracer);

#endif
