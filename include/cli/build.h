/* The step of --build. It comes before the job begins, so it is no part of the job's times. */
#ifndef RTEST_CLI_BUILD_H
#define RTEST_CLI_BUILD_H

#include "cli/setup.h"
#include "report/screen.h"

/* Returns NULL if the tests may run. Otherwise it returns the notice that says why they may not. */
const struct notice *build_run(struct arena *arena, const struct arguments *arguments,
                               const struct project *project, const struct setup *setup,
                               struct screen *screen);

#endif
