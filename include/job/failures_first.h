/* Under --rerun-failed, tries the failed cases of a program that has not been rebuilt without the
 * cases that ran before them, which may be many. If all fail as they did, that process is an
 * ordinary first run, and the cases before them get `not_run`. Otherwise it counts for nothing, and
 * all the cases run together. So a failure is never cleared by a pass alone. */
#ifndef RTEST_JOB_FAILURES_FIRST_H
#define RTEST_JOB_FAILURES_FIRST_H

#include "execute/batch_run.h"
#include "job/program_run.h"

/* Queues that process in place of the chosen cases, if the program allows it. Returns whether it
 * did. */
bool failures_first_begin(struct program_run *self, const index_list *chosen);

/* Whether that process is still waiting or running. It is then the program's only one. */
static inline bool failures_first_is_open(const struct program_run *self)
{
    return self->held_back.count > 0;
}

/* Takes what that process showed, and returns whether it counts. */
bool failures_first_take(struct program_run *self, const struct trial *trial);

#endif
