/* Finds the cases that a process did not reach, where it ran whatever its command selects. Only the
 * program's listing can name those. */
#ifndef RTEST_JOB_RESUME_H
#define RTEST_JOB_RESUME_H

#include "job/program_run.h"

/* Whether the remainder has to wait for a listing. */
bool resume_needs_listing(const struct program_run *self);

/* Queues the remaining cases, or reports them as not run. */
void resume_remainder(struct program_run *self);

/* The same when the run has been stopped. It gives a listing a moment to name the cases. */
void resume_after_stop(struct program_run *self, const char *reason);

#endif
