/* The calls of CUDA's driver, which only the helper of os/gpu_order.h makes. */
#ifndef RTEST_OS_GPU_CUDA_H
#define RTEST_OS_GPU_CUDA_H

#include "base/str.h"

/* A line for each GPU that the library shows, with its UUID. Empty on failure. */
const char *gpu_cuda_list(struct arena *arena, const char *library_name);

#endif
