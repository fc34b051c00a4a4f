/* Runs a program before anything has listed it, which saves a start. Its one process then runs what
 * the command selects, and reports those cases. It is listed only if something goes wrong. */
#ifndef RTEST_JOB_UNLISTED_H
#define RTEST_JOB_UNLISTED_H

#include "job/program_run.h"

/* Whether a program that has not run would lose nothing but the chance to be split. */
bool unlisted_can_run(struct program_run *self);

/* Queues that process. */
void unlisted_run(struct program_run *self);

/* Takes the trial of any process. One that ended before its framework began is kept back, since
 * only a listing shows what that means. Returns whether it was. */
bool unlisted_hold(struct program_run *self, const struct trial *trial,
                   const struct evidence *evidence);

/* Whether the program has run, and now has to be listed before anything else. */
bool unlisted_needs_listing(const struct program_run *self);

/* Takes that listing. Returns false if the run was void, so that the program begins anew. */
bool unlisted_take_listing(struct program_run *self);

/* Lets a trial that was kept back count as it is, when no listing will come. */
void unlisted_release(struct program_run *self);

#endif
