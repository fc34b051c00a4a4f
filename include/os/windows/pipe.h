/* The pipe that takes a process's output. It is read while the thread waits in an alertable state,
 * which has no limit on the number of pipes. */
#ifndef RTEST_OS_WINDOWS_PIPE_H
#define RTEST_OS_WINDOWS_PIPE_H

#include "base/lines.h"
#include "os/windows/system.h"

struct pipe;

/* Sets *inlet to the end for the process. NULL on failure. The pipe is closed with the arena. */
struct pipe *pipe_create(struct arena *arena, HANDLE *inlet);

/* Hands over what has arrived, without waiting. Returns whether there was anything. */
bool pipe_deliver(struct pipe *pipe, lines_handler *handler, void *context);

/* Whether pipe_deliver has something to do. */
bool pipe_is_ready(const struct pipe *pipe);
/* Whether all its writers are gone, and all that they wrote is delivered. */
bool pipe_has_ended(const struct pipe *pipe);

#endif
