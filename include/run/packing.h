/* Keeps cases that would not fit on one GPU together from running together. It goes by the peaks
 * that earlier jobs measured, and where there is none, by which cases lacked memory. */
#ifndef RTEST_RUN_PACKING_H
#define RTEST_RUN_PACKING_H

#include "run/program_run.h"

/* The most that any of the cases needs, as in struct demand. */
double packing_memory_of(const struct program_run *program, const index_list *cases);

/* What a process of the program asks of the pool, if its cases need that memory. */
struct demand packing_demand(const struct program_run *program, double gpu_memory);

/* Takes the cases that need more than a worker's share of a GPU out of `cases`, and gives them
 * batches of their own. Otherwise every batch would have one of them, and wait for the others. */
void packing_set_large_apart(struct program_run *program, index_list *cases);

#endif
