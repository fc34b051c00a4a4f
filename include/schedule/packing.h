/* Keeps cases that would not fit on one GPU together from running together. It goes by the peaks
 * that earlier jobs measured, and where there is none, by which cases lacked memory. */
#ifndef RTEST_SCHEDULE_PACKING_H
#define RTEST_SCHEDULE_PACKING_H

#include "schedule/workload.h"

/* The most that any of the cases needs, as in struct demand. */
double packing_memory_of(const struct workload *program, const index_list *cases);

/* Each adds a batch to those that start before any from the queue, with the memory that it needs.
 */
void packing_add_batch(struct workload *program, struct batch batch);
struct batch *packing_add_first_run(struct workload *program, const index_list *cases);

/* What a process of the program asks of the pool, if its cases need that memory. */
struct demand packing_demand(const struct workload *program, double gpu_memory);
struct demand packing_demand_of(const struct workload *program, const struct batch *batch);

/* Takes the cases that need more than a worker's share of a GPU out of `cases`, and gives them
 * batches of their own. Otherwise every batch would have one of them, and wait for the others. */
void packing_set_large_apart(struct workload *program, index_list *cases);

/* Queues a first run of whatever the command selects. */
void packing_add_whole_run(struct workload *program);

/* Whether history has a case of the program that leaves no room on its GPU for all workers. */
bool packing_has_large_cases(const struct workload *program);

#endif
