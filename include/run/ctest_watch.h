/* Runs real ctest, and makes results of what it and its tests' programs report. */
#ifndef RTEST_RUN_CTEST_WATCH_H
#define RTEST_RUN_CTEST_WATCH_H

#include "run/turn.h"

/* `programs` are the tests that the launch will run, one each, in ctest's order. */
void ctest_watch(struct turn *turn, struct launch launch, const program_list *programs);

#endif
