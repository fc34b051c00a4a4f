/* What each process holds of a GPU at one moment. Each system has its own meter to find out. */
#ifndef RTEST_OS_GPU_SAMPLE_H
#define RTEST_OS_GPU_SAMPLE_H

#include <stdint.h>

#include "os/process.h"

enum {
    GPU_SAMPLE_CAPACITY = 200 /* which keeps a sample within what a pipe takes in one piece */
};

/* One process on one GPU. */
struct gpu_client {
    process_id pid;
    uint32_t memory; /* MiB */
    uint16_t gpu;
    uint16_t busy; /* the percentage of the time in which that GPU ran anything; 0 if unknown */
};

struct gpu_sample {
    double time; /* by clock_now, from before the driver was asked */
    size_t count;
    struct gpu_client clients[GPU_SAMPLE_CAPACITY];
};

/* Does nothing if the sample is full. */
void gpu_sample_add(struct gpu_sample *sample, struct gpu_client client);

/* Adds up the clients of one process that rtest has started, and returns whether it has any.
 * `owners` has, for each client, the process of which it is a part, or NULL. */
bool gpu_sample_use(const struct gpu_sample *sample, const struct process *const *owners,
                    const struct process *process, struct gpu_use *out);

#endif
