/* AMD's GPUs, in the order of the ROCm runtime. `env` may have HSA_OVERRIDE_GFX_VERSION. */
#ifndef RTEST_OS_POSIX_GPU_ROCR_H
#define RTEST_OS_POSIX_GPU_ROCR_H

#include "os/gpu_list.h"

/* All that can be opened. `root` is "/" outside tests. */
gpu_list gpu_read_kfd(struct arena *arena, const char *root, const str_list *env);

/* rocminfo has already left out those that ROCR_VISIBLE_DEVICES hides. */
gpu_list gpu_parse_rocminfo(struct arena *arena, const char *text, const str_list *env);

/* Those of KFD's GPUs that ROCR, the runtime below HIP, gives to a program. Its variable counts all
 * of them, but it then ignores any whose architecture it does not know. `known` is rocminfo's list,
 * which shows those that it knows; if that is empty, none counts as ignored. */
gpu_list gpu_rocr_visible(struct arena *arena, const gpu_list *kfd, const gpu_list *known,
                          const str_list *env);

#endif
