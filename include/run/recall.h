/* What is known of a program's cases before they run: from history, or else from real ctest's
 * record of its own runs. */
#ifndef RTEST_RUN_RECALL_H
#define RTEST_RUN_RECALL_H

#include "run/program_run.h"

/* Fills in the records of newly selected cases. */
void recall_cases(struct program_run *program, const index_list *cases);

/* What all of the program took, or 0. */
double recall_seconds(const struct program_run *program);

#endif
