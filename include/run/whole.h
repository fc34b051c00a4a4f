/* The task that runs a ctest test in one process and judges it as ctest would. It is for tests
 * without cases, and for those whose properties decide the verdict. */
#ifndef RTEST_RUN_WHOLE_H
#define RTEST_RUN_WHOLE_H

#include "run/task.h"

void whole_start(struct task *task, struct group group);

#endif
