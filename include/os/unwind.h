/* Reads the stacks of a frozen process, with elfutils' libdw. It can block, so only a helper calls
 * it. */
#ifndef RTEST_OS_UNWIND_H
#define RTEST_OS_UNWIND_H

#include "base/frame.h"
#include "os/freeze.h"

struct unwound;

/* Valid until the arena is freed. */
struct unwound *unwind(struct arena *arena, struct frozen_process *process, struct crash crash);

/* The stack of the thread at this position in the process. Lines and inlined calls come from the
 * debugging information, which takes long to read in a large program. */
frame_list unwound_frames(struct unwound *self, size_t thread, bool wants_lines);

/* What the C library's standard output holds and has not written, or NULL. */
const char *unwound_unflushed(const struct unwound *self);

#endif
