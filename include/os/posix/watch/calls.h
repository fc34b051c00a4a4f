/* The system calls by which a process reaches files and other processes, and what each means. */
#ifndef RTEST_OS_POSIX_WATCH_CALLS_H
#define RTEST_OS_POSIX_WATCH_CALLS_H

#include <linux/filter.h>

#include "os/posix/watch/tracee.h"

/* As the last argument of a call, which the one that hands over the filter's listener does not use,
 * it lets that call through. */
#define CALLS_PASSWORD 0x72746573

/* The filter that holds those calls. It is empty on a processor that rtest does not know. */
struct sock_fprog calls_filter(struct arena *arena);

/* Notes what the call that the tracee waits in will do. */
void calls_take(struct tracee *tracee);

#endif
