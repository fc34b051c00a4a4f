/* Measures what each process holds of a GPU, through NVML or KFD's files. A helper process does
 * the asking, since the driver can take a tenth of a second to answer while contexts are made. */
#ifndef RTEST_OS_POSIX_GPU_METER_H
#define RTEST_OS_POSIX_GPU_METER_H

#include "os/gpu_sample.h"

/* Zeroed, it has not been started. */
struct gpu_meter {
    process_id pid;
    int fd; /* readable when there is a sample; negative if there will be none */
};

/* Does nothing the second time. On a machine without a GPU, the helper ends at once. */
void gpu_meter_start(struct gpu_meter *meter);
void gpu_meter_stop(struct gpu_meter *meter);

/* Does not wait. Returns whether there was one. */
bool gpu_meter_read(struct gpu_meter *meter, struct gpu_sample *sample);

/* Adds KFD's clients, and returns whether there is a KFD whose process ids hold here. `root` is "/"
 * outside tests. */
bool gpu_meter_ask_kfd(const char *root, struct gpu_sample *sample);

#endif
