/* What to do about the cases that a process was to run and did not. */
#ifndef RTEST_RUN_RESUME_H
#define RTEST_RUN_RESUME_H

#include "run/batch_run.h"

/* Whether the judgement's last outcome, a death that no case is blamed for, is held back while
 * halves of the batch look for the case. */
bool resume_bisects(const struct batch_run *self, const struct judgement *judgement);

/* Whether the batch joins tests that ctest's properties can skip. A skip of its process would hide
 * what the other tests did, so then nothing of it counts, and it runs again in halves. */
bool resume_may_be_skipped(const struct batch_run *self);
void resume_in_halves(struct batch_run *self);

/* Gives each such case a result or another process. */
void resume_unreached(struct batch_run *self, const struct judgement *judgement,
                      const struct evidence *evidence);

/* After a whole run has died: takes the cases that it did not reach from the program's listing. */
void resume_from_listing(struct program_run *program);

#endif
