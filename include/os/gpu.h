/* Finds the GPUs that the tests will get, without linking to any GPU runtime. */
#ifndef RTEST_OS_GPU_H
#define RTEST_OS_GPU_H

#include "os/gpu_list.h"
#include "os/process.h"

enum gpu_vendor {
    GPU_NONE,
    GPU_AMD,
    GPU_NVIDIA,
};

struct gpu_inventory {
    enum gpu_vendor vendor;
    gpu_list visible; /* those that a program with rtest's environment sees, in its order */
    /* Where that is uncertain: those that it may get instead, and why, with the way out. */
    gpu_list others;
    const char *doubt;
    const char *hang; /* says which query did not answer, so that GPUs may be missing; or NULL */
};

/* Asks what os/gpu_amd.h names, and nvidia-smi. A driver that hangs costs a few seconds. */
struct gpu_inventory gpu_detect(struct arena *arena, struct supervisor *supervisor);

/* What the kernel's GPU drivers say of their versions. It is only for comparing. */
const char *gpu_driver_version(struct arena *arena);

#endif
