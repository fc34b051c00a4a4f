/* Decides which program gets a free worker, and how many of its cases. */
#ifndef RTEST_RUN_DISPATCH_H
#define RTEST_RUN_DISPATCH_H

#include "run/lifecycle.h"

/* What a worker is busy with. */
struct assignment {
    struct program_run *program; /* NULL if it is free */
    double started;
    size_t cases;
    double expected_seconds; /* negative if unknown */
};

struct schedule {
    struct run *run;
    program_run_list programs;
    size_t first_open;              /* the programs before it are done */
    struct assignment *assignments; /* by worker */
    size_t workers;
};

/* The program whose next process should start now, or NULL. Lowers *wake if that could change
 * without any process having news. */
struct program_run *dispatch_choose(struct schedule *schedule, double now, double *wake);

/* The batch for that process, and how long it should take. */
struct batch dispatch_take(struct schedule *schedule, struct program_run *program, double now,
                           double *seconds);

/* For the whole run; negative while it is unknown. */
double dispatch_seconds_left(const struct schedule *schedule, double now);

#endif
