/* Follows a process from its start, so that a crash stops it while its stacks are still there.
 *
 * A launcher's children are followed until one becomes `program`, the path of the test program.
 * That one's children are left alone, since they may be meant to crash, or may not bear being
 * traced. */
#ifndef RTEST_OS_POSIX_TRACER_H
#define RTEST_OS_POSIX_TRACER_H

#include <sys/types.h>

#include "os/posix/freeze.h"

/* For a child just before its exec, and then for its parent. If the system refuses, the child runs
 * untraced. */
bool tracer_invite(void);
void tracer_begin(pid_t pid, const char *program);

/* For a traced thread that has stopped with this status of wait. It goes on, unless it is about to
 * die of a fault. Then that is returned, and the caller has to freeze and release it. */
struct crash tracer_follow(struct arena *arena, pid_t thread, int status, const char *program);

/* The same for a thread that is not to be traced any more. */
void tracer_leave(pid_t thread, int status);

/* Whether a stop with this status can change a program's timing. Those at its start and at its
 * crash cannot. */
bool tracer_delays(int status);

#endif
