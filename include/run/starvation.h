/* A case is starved if it fails, crashes or skips for lack of memory while other workers are on its
 * GPU. rtest may have caused that, so the case runs again with the GPU to itself, and is excused
 * only if it passes there. */
#ifndef RTEST_RUN_STARVATION_H
#define RTEST_RUN_STARVATION_H

#include "run/batch_run.h"

/* Whether the outcome is that of a starved case or program. */
bool starvation_shows(const struct batch_run *self, const struct outcome *outcome);

/* For a starved case whose outcome has just been held. */
void starvation_mark(struct batch_run *self, size_t index);

/* Leaves out the failure-regex's matches in the output of starved skips, which will run again. */
void starvation_drop_matches(const struct batch_run *self, struct evidence *evidence);

/* Whether the whole batch has to run again, since it starved outside its cases, or since its cases
 * must stay together. */
bool starvation_takes_batch(const struct batch_run *self, const struct judgement *judgement);

/* Each adds the batch that does it. `own` are the outcomes that belong to no case. */
void starvation_rerun_batch(struct batch_run *self, const outcome_list *own);
void starvation_rerun_cases(struct batch_run *self);

#endif
