/* The cases of a unit that wait for a process. */
#ifndef RTEST_RUN_QUEUE_H
#define RTEST_RUN_QUEUE_H

#include "run/unit.h"

/* Queues newly selected cases, in their order except that any very long ones come first. */
void queue_fill(struct unit *unit, const index_list *cases);
/* Puts cases back, to come next. */
void queue_return(struct unit *unit, const index_list *cases);
/* Takes a waiting case out. */
void queue_remove(struct unit *unit, size_t index);

/* Takes the next cases, at least one piece, until either limit is met. `mean` stands in for unknown
 * times. */
struct group queue_take(struct unit *unit, double seconds, size_t cases, double mean);
/* Takes about `cases` from all over the queue. */
struct group queue_take_sample(struct unit *unit, size_t cases);

double queue_seconds(const struct unit *unit, double mean);
/* The time of the next case. */
double queue_next_seconds(const struct unit *unit, double mean);
double queue_group_seconds(const struct unit *unit, const struct group *group, double mean);

#endif
