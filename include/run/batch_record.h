/* Keeps what later commands need of a batch's process: its cases in order, and their output. */
#ifndef RTEST_RUN_BATCH_RECORD_H
#define RTEST_RUN_BATCH_RECORD_H

#include "run/batch_run.h"

/* For each case that the process tells of, once. */
void batch_record_add_case(struct batch_run *self, size_t index, const struct outcome *outcome);

/* Those cases, in the order in which they ran. */
index_list batch_record_order(struct arena *arena, struct batch_run *self);

/* Call it once, when the process is over. */
void batch_record_emit(struct batch_run *self, double seconds);

#endif
