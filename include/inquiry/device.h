/* Cases that fail because their GPU is bad.
 *
 * That a case passes on another GPU shows nothing, since it may be flaky, or have a bug that only
 * one GPU brings out. So the GPU is tried first, with other cases: the witnesses. They have to fail
 * on it every time, and to pass every time on another GPU of the same model. A sound GPU costs one
 * short process in this way, and the case that failed does not run again.
 *
 * The witnesses may share that bug. So a few more cases, the controls, run on the GPU last, and it
 * is bad only if none of them passes. A control that does not use the GPU keeps the failures red.
 *
 * Without such another GPU nothing can be excused. But once the driver has reported a hang,
 * witnesses can still show that the GPU has not recovered. */
#ifndef RTEST_INQUIRY_DEVICE_H
#define RTEST_INQUIRY_DEVICE_H

#include "inquiry/state.h"

/* The parts of a row, as in struct cause. */
bool device_may_be_bad(const struct hearing *self, const struct failure *failure);
bool device_must_wait(struct hearing *self, bool has_first_runs);
void device_pass_elsewhere(struct hearing *self);
void device_is_retired(struct hearing *self);

/* The parts of a second row, for the failures on a retired GPU that the first has not moved: it was
 * not retired yet, or the case may be what hung it. */
bool device_was_bad(const struct hearing *self, const struct failure *failure);
void device_move(struct hearing *self);

#endif
