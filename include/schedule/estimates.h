/* What is known of a program's cases before they run: from history, or else from real ctest's
 * record of its own runs. */
#ifndef RTEST_SCHEDULE_ESTIMATES_H
#define RTEST_SCHEDULE_ESTIMATES_H

#include "schedule/workload.h"

/* Fills in what is known of newly selected cases. */
void estimates_load_cases(struct workload *program, const index_list *cases);

/* What all of the program took, or 0. */
double estimates_of_program(const struct workload *program);

/* For a program that runs before its cases are known. */
void estimates_load_program(struct workload *program);

#endif
