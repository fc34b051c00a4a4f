/* --repeat and --until-fail: runs a job again and again, and keeps each case's worst result.
 *
 * A round is a whole job, so its fixtures and set-up runs come again too. Of a later round that
 * shows nothing new, only the counts are kept, so that a night of rounds fills no disk. */
#ifndef RTEST_JOB_ROUNDS_H
#define RTEST_JOB_ROUNDS_H

#include "job/runner.h"

/* In place of runner_run. */
void rounds_run(struct runner *runner, const run_list *runs);

#endif
