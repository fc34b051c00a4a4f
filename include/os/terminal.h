/* Hands the terminal to an interactive program. */
#ifndef RTEST_OS_TERMINAL_H
#define RTEST_OS_TERMINAL_H

#include "os/process.h"

/* Starts it in rtest's own process group, with rtest's standard streams, and waits for its end.
 * Meanwhile Ctrl-C is the program's, and other requests to stop are passed on to it. */
bool terminal_run(const struct launch *launch, struct ending *out, struct error *err);

#endif
