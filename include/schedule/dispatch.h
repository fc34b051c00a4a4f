/* Decides which program gets a free worker, and how many of its cases. */
#ifndef RTEST_SCHEDULE_DISPATCH_H
#define RTEST_SCHEDULE_DISPATCH_H

#include "schedule/forecast.h"

/* For a program whose work or state may have changed. */
void dispatch_update(struct schedule *schedule, struct workload *program);

/* The program whose next process should start now, or NULL. Lowers *wake if that could change
 * without any process having news. */
struct workload *dispatch_choose(struct schedule *schedule, double now, double *wake);

/* The batch for that process. Fills in what is expected of it. */
struct batch dispatch_take(struct schedule *schedule, struct assignment *assignment);

#endif
