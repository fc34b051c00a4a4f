/* Runs a helper program, such as ctest's lister or git, for its output. */
#ifndef RTEST_OS_TOOL_H
#define RTEST_OS_TOOL_H

#include "os/process.h"

/* A launch of `argv`, found on rtest's own PATH, in the current directory. Fails if there is no
 * such program. `argv` ends with NULL. */
bool tool_find(struct arena *arena, const char *const *argv, struct launch *out, struct error *err);

/* Adds what the program prints to `output`. Fails if it cannot start, outlasts `time_limit`
 * seconds, is interrupted by a signal or exits with a status other than 0. */
bool tool_run(struct supervisor *supervisor, const struct launch *launch, double time_limit,
              struct buffer *output, struct error *err);

/* The same for a launch that is `watched`. *footprint lives beside the output, and may be NULL. */
bool tool_watch(struct supervisor *supervisor, const struct launch *launch, double time_limit,
                struct buffer *output, const struct footprint **footprint, struct error *err);

/* Hands over what the program prints as it comes, for as long as it takes. A signal that asks rtest
 * to stop ends the program. Fails only if it cannot start. The launch must not be `watched`. */
bool tool_stream(struct supervisor *supervisor, const struct launch *launch, lines_handler *handler,
                 void *context, struct ending *out, struct error *err);

#endif
