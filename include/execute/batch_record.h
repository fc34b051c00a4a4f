/* Keeps what reports and later commands need of a batch's process: its cases in their order, their
 * output, and where it ran. */
#ifndef RTEST_EXECUTE_BATCH_RECORD_H
#define RTEST_EXECUTE_BATCH_RECORD_H

#include "execute/batch_run.h"

/* Call it once for each case. `output` may be NULL. */
void batch_record_keep_output(struct batch_run *self, size_t index, const char *output);

/* When the trial has its sightings: gives it an origin that lasts as long as the program, and emits
 * the record of the process. */
void batch_record_finish(struct batch_run *self, const struct evidence *evidence);

#endif
