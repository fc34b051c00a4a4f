/* Requests to stop, which rtest takes once it has a supervisor. They have POSIX's numbers on every
 * system, since journals and exit codes hold those. */
#ifndef RTEST_OS_SIGNALS_H
#define RTEST_OS_SIGNALS_H

#include "base/error.h"

/* The first signal that asked rtest to stop, or 0. */
int signals_stop_requested(void);

/* For a name such as "SIGUSR1"; 0 if the system cannot send it. */
int signals_number(const char *name);

/* "SIGSEGV (Segmentation fault)", or "Ctrl-C". */
char *signals_describe(struct arena *arena, int number);

#endif
