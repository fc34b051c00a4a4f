/* At the end of a run: says if it selected nothing, and why. */
#ifndef RTEST_RESULT_EMPTY_RUN_H
#define RTEST_RESULT_EMPTY_RUN_H

#include "result/run.h"

/* Also adds to what the job and the merge of shards know of their own emptiness. */
void empty_run_check(struct run *run);

#endif
