/* The one rule for --retries: a failure is tried again in the smallest process that can show it.
 *
 * For most failures of a case that is the case alone, so that its outcome is its own. It is the
 * whole batch where the verdict is about the process: for a script, for a test that ctest's
 * properties judge, and for ctest's TIMEOUT. Any other failure outside the cases stands. */
#ifndef RTEST_RUN_RETRY_H
#define RTEST_RUN_RETRY_H

#include "run/batch_run.h"

/* Whether the case's last failure is a known one, which is never tried again. */
bool retry_is_known_failure(const struct program_run *program, size_t index);

/* For a held failure that is believed. */
void retry_case_or_report(struct batch_run *self, size_t index);

/* Has the batch run again, if that is the way to retry its failures. Otherwise reports `own`, the
 * outcomes that belong to no case, and returns false. The failures that follow a known one are left
 * to run/check.h. */
bool retry_whole_batch(struct batch_run *self, const struct judgement *judgement,
                       const outcome_list *own, bool follows_known_failure);

#endif
