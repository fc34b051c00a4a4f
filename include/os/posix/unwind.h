/* Reads the stacks of a frozen process, with elfutils' libdw. It can block, so only a helper calls
 * it. */
#ifndef RTEST_OS_POSIX_UNWIND_H
#define RTEST_OS_POSIX_UNWIND_H

#include "base/frame.h"
#include "os/posix/freeze.h"

struct unwound;

/* Valid until the arena is freed. */
struct unwound *unwind(struct arena *arena, struct frozen_process *process, struct crash crash);

/* Each takes longer to read, and the last very long in a large program. */
enum detail_level {
    WITH_MODULES,
    WITH_FUNCTIONS,
    WITH_LINES, /* and the calls that were inlined */
};

/* The stack of the thread at this position in the process. */
frame_list unwound_frames(struct unwound *self, size_t thread, enum detail_level level);

/* What the C library's standard output holds and has not written, or NULL. */
const char *unwound_unflushed(const struct unwound *self);

#endif
