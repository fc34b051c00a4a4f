/* Runs real ctest as a task, and follows its progress lines. */
#ifndef RTEST_RUN_CTEST_WATCH_H
#define RTEST_RUN_CTEST_WATCH_H

#include "run/lifecycle.h"

/* Runs the launch, which has all the programs that are not done, and passes its output on. The
 * launch is changed. */
void ctest_watch_run(struct run *run, struct launch launch, program_run_list *programs);

/* Starts a launch that runs one batch, on a free worker. */
void ctest_watch_start_batch(struct program_run *program, struct batch batch, struct launch launch);

#endif
