/* Runs a ctest command: as written, taken apart, or handed to real ctest with rtest's selection. */
#ifndef RTEST_JOB_CTEST_RUN_H
#define RTEST_JOB_CTEST_RUN_H

#include "result/run.h"

void ctest_run(struct run *run);

/* Fails if the command has to go to real ctest for `need`, and the options cannot go with it. */
bool ctest_run_can_delegate(const struct run_options *options, const struct run_spec *spec,
                            const struct selector *selector, const char *need, struct error *err);

#endif
