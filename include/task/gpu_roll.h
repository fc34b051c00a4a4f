/* Keeps tasks off the GPUs that have been retired, and tells the user of those. */
#ifndef RTEST_TASK_GPU_ROLL_H
#define RTEST_TASK_GPU_ROLL_H

#include "task/workspace.h"

/* Enters the GPUs of --devices in the workspace's `gpus`. Call it before the job's first run. */
void gpu_roll_begin(struct workspace *workspace);

/* Enters a GPU that only ctest's resource spec names. */
void gpu_roll_add_resource(struct workspace *workspace, size_t id);

/* The devices that are not retired. */
struct devices gpu_roll_in_use(struct arena *arena, const struct workspace *workspace);

/* The name of one that is retired, or NULL. */
const char *gpu_roll_find_retired(const struct workspace *workspace);

/* Names the GPUs that have been retired since the last call, and stops the job if none is left. */
void gpu_roll_announce(struct workspace *workspace);

#endif
