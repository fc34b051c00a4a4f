/* The helper of os/gpu_order.h. Windows has no fork, so it is rtest itself, started again. */
#ifndef RTEST_OS_WINDOWS_GPU_HELPER_H
#define RTEST_OS_WINDOWS_GPU_HELPER_H

#include "base/str.h"

#define GPU_HELPER_ARGUMENT "--helper=gpu-order"
#define GPU_HELPER_LIBRARY "nvcuda.dll"

/* Returns unless rtest's only argument is that one. */
void gpu_helper_serve(struct arena *arena, const str_list *arguments);

#endif
