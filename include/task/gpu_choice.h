/* The GPUs that a job's tests will run on. `arch`, `vram_min` and packing all go by this. */
#ifndef RTEST_TASK_GPU_CHOICE_H
#define RTEST_TASK_GPU_CHOICE_H

#include "task/devices.h"

struct gpu_choice {
    gpu_list used;
    struct gpu smallest; /* of those that a test of one GPU can get */
    gpu_list others;     /* this and the next two are as in struct gpu_inventory */
    const char *doubt;
    const char *hang;
};

struct gpu_choice gpu_choice_make(struct arena *arena, const struct gpu_inventory *inventory,
                                  const struct devices *devices);

/* The different architectures among those that are used. */
str_list gpu_choice_archs(struct arena *arena, const struct gpu_choice *choice);

/* Whether every GPU that the tests may get is known to have less than `vram_min` GiB. */
bool gpu_choice_lacks(const struct gpu_choice *choice, double vram_min);
const char *gpu_choice_skip_reason(struct arena *arena, const struct gpu_choice *choice,
                                   double vram_min);

/* Warnings, or NULL: that the tests may get a GPU of another architecture; and that a run is
 * started or skipped without certainty. */
const char *gpu_choice_doubt(struct arena *arena, const struct gpu_choice *choice);
const char *gpu_choice_vram_warning(struct arena *arena, const struct gpu_choice *choice,
                                    double vram_min);

#endif
