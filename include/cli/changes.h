/* --changed-since. */
#ifndef RTEST_CLI_CHANGES_H
#define RTEST_CLI_CHANGES_H

#include "cli/project.h"

/* Drops the project's runs that no change since `ref` can affect, and says why in `changes_note`.
 */
bool changes_apply(struct arena *arena, const char *ref, struct project *project,
                   struct error *err);

#endif
