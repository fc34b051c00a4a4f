/* `--category NAME`: makes the one call of ctest that runs a tier on this GPU. */
#ifndef RTEST_CLI_CATEGORY_RUN_H
#define RTEST_CLI_CATEGORY_RUN_H

#include "cli/project.h"

/* Asks ctest for the tree's labels. Where tests will run here, it also starts the tree's generator
 * of a resource spec. */
bool category_run_load(struct arena *arena, const struct arguments *arguments, struct project *out,
                       struct error *err);

/* A run that only names the tree. It asks nothing of the tree, which has yet to be built. */
void category_run_sketch(struct arena *arena, const struct arguments *arguments,
                         struct project *out);

#endif
