/* The descriptors that rtest's caller has left open, as with `3< FILE`. Every test gets them, and
 * no call names their files. CI runners and make leave some that no test reads, so only reading
 * counts.
 */
#ifndef RTEST_OS_POSIX_WATCH_INHERITED_H
#define RTEST_OS_POSIX_WATCH_INHERITED_H

#include <sys/types.h>

#include "base/vec.h"

/* The numbers of those from which a program could read, in no order. Not standard input. */
index_list inherited_inputs(struct arena *arena);

/* Whether a thread's descriptor is still the one that it got through rtest. */
bool inherited_is_kept(struct arena *arena, pid_t thread, int fd);

#endif
