/* Gives a program's cases the results that --reuse has for them, and hands the new passes over. The
 * scheduler and the inquiry see only that a case has its result already. */
#ifndef RTEST_JOB_REUSING_H
#define RTEST_JOB_REUSING_H

#include "execute/batch_run.h"
#include "job/program_run.h"

/* For a program that is about to run. Returns whether that has given it all its results, without a
 * listing. */
bool reusing_begin(struct program_run *self);

/* Whether it has passes that only a listing could put to use. */
bool reusing_needs_listing(const struct program_run *self);

/* Reports those of the selected cases that need not run, and takes them out of `chosen`. */
void reusing_take_out(struct program_run *self, index_list *chosen);

void reusing_take_process(struct program_run *self, const struct batch_run *run,
                          const struct evidence *evidence, const struct judgement *judgement);

void reusing_finish(struct program_run *self);

#endif
