/* What to do about the failures of a process: report them, or run their cases again.
 *
 * One illegal memory access fails every later case of its process. So only a process's first
 * failure is believed at once. After one that stands, the others are rechecked in a fresh process,
 * while that clears cases; a suite that is really broken runs twice, plus one case. After a known
 * failure, run/check.h takes over. */
#ifndef RTEST_RUN_RECOVERY_H
#define RTEST_RUN_RECOVERY_H

#include "run/batch_run.h"

/* Whether the reruns so far leave time for an experiment of run/arrangement.h. */
bool recovery_can_afford_experiments(const struct program_run *program, double seconds);

/* `own` are the outcomes that belong to no case. Returns whether the whole batch runs again. */
bool recovery_review(struct batch_run *self, const struct judgement *judgement,
                     const outcome_list *own, double seconds);

#endif
