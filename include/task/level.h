/* Finds how many processes are worth having on one GPU. NVIDIA's GPUs serve processes in turns, so
 * once one is busy all the time, a further process only makes the others wait. The level falls
 * while that is so, and rises again while it is not. Pure arithmetic. */
#ifndef RTEST_TASK_LEVEL_H
#define RTEST_TASK_LEVEL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* Some of them are always starting, ending or checking a result on the CPU. */
    LOWEST_LEVEL = 4
};

/* Zeroed, it sets no limit. */
struct level {
    size_t limit; /* of the processes on one GPU; 0 for none */
    double changed;
    double saturated; /* when the GPUs were last seen to be, for longer than a moment */
    double calm;      /* when they were last seen not to be */
};

/* `contenders` is how many processes a GPU has, and `workers` how many it could have. */
void level_update(struct level *level, bool is_saturated, size_t contenders, size_t workers,
                  double now);

/* For a program that saturated the GPU in an earlier job. */
void level_start_low(struct level *level, double now);

#endif
