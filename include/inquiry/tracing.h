/* Cases that fail because rtest traces their process, as it does with first runs under --repeat.
 *
 * That a case passes untraced shows nothing, since --repeat is there to find rare failures. So it
 * has to pass several times untraced, and to fail as often when it is traced. */
#ifndef RTEST_INQUIRY_TRACING_H
#define RTEST_INQUIRY_TRACING_H

#include "inquiry/state.h"

/* The parts of a row, as in struct cause. */
bool tracing_may_be_to_blame(const struct hearing *self, const struct failure *failure);
void tracing_pass_untraced(struct hearing *self);
void tracing_fail_again(struct hearing *self);

/* --reuse watches first runs in another way, under which a signal can make a system call fail. That
 * is too rare to be shown again, so such a failure counts only if it comes unwatched too. */
bool tracing_watch_may_be_to_blame(const struct hearing *self, const struct failure *failure);

#endif
