/* Keeps what later commands need of a batch's process: its cases in order, and their output. */
#ifndef RTEST_RUN_BATCH_RECORD_H
#define RTEST_RUN_BATCH_RECORD_H

#include "run/batch_run.h"

/* For each case that the process tells of, once. */
void batch_record_add_case(struct batch_run *self, size_t index, const struct outcome *outcome);

/* When all are added. A failure outside the cases may be that of one which never started, so then
 * `with_unreached` takes those in too. */
void batch_record_describe(struct batch_run *self, bool with_unreached, struct process_cases *out);

/* Call it once, when the process is over. */
void batch_record_emit(struct batch_run *self, double seconds);

#endif
