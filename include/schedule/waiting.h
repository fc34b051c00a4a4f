/* The programs that have work and no process, in the order of their urgency.
 *
 * One that cannot start moves to a queue for what it waits for, such as a lock. While the first of
 * that queue is held up by it, so are all, and they are not looked at. */
#ifndef RTEST_SCHEDULE_WAITING_H
#define RTEST_SCHEDULE_WAITING_H

#include "schedule/workload.h"

struct candidate {
    struct workload *program; /* NULL for none */
    double urgency;
};

/* Zeroed, with an arena, it is empty. */
struct waiting {
    struct arena *arena;
    struct map by_obstacle;
    VEC(struct waiting_queue *) queues; /* that are not empty */
};

/* Whether `a` goes before `b`. Any program goes before none. */
bool candidate_precedes(const struct candidate *a, const struct candidate *b);

/* The program's urgency must not change while it waits. */
void waiting_add(struct waiting *waiting, struct candidate candidate);

/* The most urgent program for which obstacle_of gives NULL. Those whose run has stopped leave. */
struct candidate waiting_first(struct waiting *waiting,
                               const char *(*obstacle_of)(const struct workload *program));

/* For the program that waiting_first has just given. */
void waiting_remove(struct workload *program);

#endif
