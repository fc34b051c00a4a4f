/* Decides which unit gets a free worker, and how much of it. */
#ifndef RTEST_RUN_DISPATCH_H
#define RTEST_RUN_DISPATCH_H

#include "run/task.h"

struct crew {
    struct turn *turn;
    VEC(struct unit) units;
    size_t first_open;   /* the units before it are done */
    struct task **tasks; /* by worker; NULL where one is free */
    size_t workers;
    bool splits; /* programs may be cut into parallel batches */
    struct crowd crowd;
};

/* The unit whose next process should start now, or NULL. Lowers *wake if that could change without
 * any process having news. */
struct unit *dispatch_choose(struct crew *crew, double now, double *wake);

/* The cases of that process, and how long it should take. */
struct group dispatch_take(struct crew *crew, struct unit *unit, double now, double *seconds);

/* For the whole run; negative while it is unknown. */
double dispatch_seconds_left(const struct crew *crew, double now);

#endif
