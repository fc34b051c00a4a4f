/* Asks cuda-gdb or rocgdb which kernels a hung process has on its GPU. */
#ifndef RTEST_TASK_KERNELS_H
#define RTEST_TASK_KERNELS_H

#include "model/stacks.h"
#include "os/process.h"

/* Returns false unless one of the threads is in a GPU's runtime whose debugger is at hand. It takes
 * NULL for `stacks`. */
bool kernels_prepare(struct arena *arena, const struct stacks *stacks, struct launch *out);

/* Adds the kernels that the debugger's output shows. Returns its words if it could not attach, or
 * else NULL. */
const char *kernels_read(struct arena *arena, const char *output, struct stacks *stacks);

#endif
