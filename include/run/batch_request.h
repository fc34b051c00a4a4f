/* Tells a framework which cases a batch's process is to run. */
#ifndef RTEST_RUN_BATCH_REQUEST_H
#define RTEST_RUN_BATCH_REQUEST_H

#include "run/program_run.h"

/* All but the process's files and its port. */
struct batch_request batch_request_for(struct arena *arena, struct program_run *program,
                                       const struct batch *batch);

struct ordering batch_request_ordering(const struct program_run *program,
                                       const struct batch *batch);

/* For the observer of a process that runs as its command says. */
struct expectation batch_request_expect(struct program_run *program, const struct batch *batch);

/* Whether one process can be asked for all the batch's cases. */
bool batch_request_fits(struct program_run *program, const struct batch *batch);

/* Moves the cases that do not fit into further batches. */
void batch_request_cut_to_fit(struct program_run *program, struct batch *batch);

#endif
