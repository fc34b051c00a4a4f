/* Turns a snapshot into stacks, with Windows' dbghelp. */
#ifndef RTEST_OS_WINDOWS_UNWIND_H
#define RTEST_OS_WINDOWS_UNWIND_H

#include "os/hold.h"
#include "os/windows/snapshot.h"

/* Adds the snapshot's threads to `reading`. */
void unwind(struct arena *arena, const struct snapshot *snapshot, struct reading *reading);

#endif
