/* The cases of a program that wait for a process. */
#ifndef RTEST_SCHEDULE_QUEUE_H
#define RTEST_SCHEDULE_QUEUE_H

#include "schedule/workload.h"

/* Queues newly selected cases, in their order except that any very long ones come first. */
void queue_fill(struct workload *self, const index_list *cases);

/* Puts cases back, to come next. */
void queue_return(struct workload *self, const index_list *cases);

/* Takes a waiting case out. */
void queue_remove(struct workload *self, size_t index);

/* Takes the next cases until either limit is met, but at least those that the program's `split`
 * keeps together. `mean` stands in for unknown times. */
index_list queue_take(struct arena *arena, struct workload *self, double seconds, size_t cases,
                      double mean);

/* Takes about `cases` from all over the queue. */
index_list queue_take_sample(struct arena *arena, struct workload *self, size_t cases);

bool queue_next_is_estimated(const struct workload *self);

/* The expected times of all waiting cases, of the next one, and of any. */
double queue_seconds(const struct workload *self, double mean);
double queue_next_seconds(const struct workload *self, double mean);
double queue_seconds_of(const struct workload *self, const index_list *cases, double mean);

#endif
