/* Runs a few batches to their ends on workers that are all idle, and starts nothing else. */
#ifndef RTEST_EXECUTE_GROUP_H
#define RTEST_EXECUTE_GROUP_H

#include "execute/batch_run.h"
#include "execute/neighbours.h"
#include "task/loop.h"

struct entrant {
    struct workload *program;
    struct batch batch;
    struct batch_sink sink;
};

typedef VEC(struct entrant) entrant_list;

/* Up to `most` at once. `outer` shows the progress. Those that the pool's stop keeps from starting
 * never reach their sinks. */
void group_run(const entrant_list *entrants, size_t most, const struct task_source *outer);

/* One batch for each process that has any of the neighbours that the experiment asks for. */
entrant_list group_of_neighbours(struct arena *arena, const neighbour_list *neighbours,
                                 const struct experiment *asked);

/* Runs one batch while the neighbours run again and again. They always get to their ends, since a
 * case that is killed may leave its lock behind. Returns the sum of their times. */
double group_run_beside(struct entrant subject, const neighbour_list *neighbours,
                        const struct task_source *outer);

#endif
