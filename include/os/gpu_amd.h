/* AMD's GPUs, in the order of the ROCm runtime. `env` may have HSA_OVERRIDE_GFX_VERSION. */
#ifndef RTEST_OS_GPU_AMD_H
#define RTEST_OS_GPU_AMD_H

#include "os/gpu_list.h"

/* All that can be opened. `root` is "/" outside tests. */
gpu_list gpu_read_kfd(struct arena *arena, const char *root, const str_list *env);

/* rocminfo has already left out those that ROCR_VISIBLE_DEVICES hides. */
gpu_list gpu_parse_rocminfo(struct arena *arena, const char *text, const str_list *env);

#endif
