/* Gets the stack of a crash from a rerun that is traced. Nothing else rests on that rerun. */
#ifndef RTEST_INQUIRY_CRASH_H
#define RTEST_INQUIRY_CRASH_H

#include "inquiry/state.h"

/* For a failure that is about to stand. It sets the suspect's `stacks`, or blocks the lab. */
void crash_seek_stacks(struct hearing *self, const struct failure *failure);

#endif
