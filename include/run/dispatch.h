/* Decides which program gets a free worker, and how many of its cases. */
#ifndef RTEST_RUN_DISPATCH_H
#define RTEST_RUN_DISPATCH_H

#include "run/schedule.h"

/* For a program whose work or state may have changed. */
void dispatch_update(struct schedule *schedule, struct program_run *program);

/* The program whose next process should start now, or NULL. Lowers *wake if that could change
 * without any process having news. */
struct program_run *dispatch_choose(struct schedule *schedule, double now, double *wake);

/* The batch for that process. Fills in what is expected of it. */
struct batch dispatch_take(struct schedule *schedule, struct assignment *assignment);

#endif
