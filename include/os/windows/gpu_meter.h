/* Measures what each process holds of a GPU, through the performance counter that Task Manager
 * shows. A thread does the asking, since an answer can take long, and wakes the supervisor. */
#ifndef RTEST_OS_WINDOWS_GPU_METER_H
#define RTEST_OS_WINDOWS_GPU_METER_H

#include "os/gpu_sample.h"
#include "os/windows/system.h"

/* Does nothing while it runs, or on a machine without AMD's or NVIDIA's driver. */
void gpu_meter_start(void);
/* Does not wait for the thread. */
void gpu_meter_stop(void);

/* Takes the latest sample, and returns whether there was a new one. */
bool gpu_meter_read(struct gpu_sample *sample);

/* Makes `owner` the owner of each client that runs in the job. */
void gpu_meter_claim(const struct gpu_sample *sample, HANDLE job, const struct process *owner,
                     const struct process **owners);

#endif
