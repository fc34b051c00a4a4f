/* AMD's GPUs. HIP reaches them through ROCR on Linux, and through PAL on Windows. */
#ifndef RTEST_OS_GPU_AMD_H
#define RTEST_OS_GPU_AMD_H

#include "os/gpu.h"
#include "os/gpu_query.h"

/* The variable that hides GPUs from most kinds of program, and the one that hides them from OpenCL
 * programs, which do not read HIP's. */
extern const char GPU_AMD_VARIABLE[];
extern const char GPU_AMD_OPENCL_VARIABLE[];

/* The variable that must list ROCm's bin for a program to find ROCm's libraries; NULL where a
 * program records the way to them. */
extern const char *const GPU_AMD_BIN_VARIABLE;

/* What gpu_amd_detect asks, for a message. */
extern const char GPU_AMD_SOURCES[];

struct gpu_inventory gpu_amd_detect(struct arena *arena, struct gpu_driver *driver,
                                    const str_list *env);

#endif
