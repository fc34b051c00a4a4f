/* Cases that fail because another process runs at the same time, as when both use one port or file.
 *
 * Such a clash depends on timing, so it may take several tries to bring it back. But many tries
 * would also bring back a failure that comes at random. So the more tries it takes, the more
 * failures are needed, and the case must then pass about twice as often with nothing beside it. */
#ifndef RTEST_INQUIRY_CONTENTION_H
#define RTEST_INQUIRY_CONTENTION_H

#include "inquiry/state.h"

/* False once several of the program's failures have been examined for it in vain. */
bool contention_is_plausible(const struct inquiry *inquiry);

/* The two halves of the proof, as in struct cause. */
void contention_pass_alone(struct hearing *self);
void contention_fail_again(struct hearing *self);

#endif
