/* AMD's GPUs as HIP shows them to a program. */
#ifndef RTEST_OS_GPU_HIP_H
#define RTEST_OS_GPU_HIP_H

#include "os/gpu_list.h"

/* HIP takes double quotes off the list, and allows no blanks in it. It takes the first GPU whose
 * UUID fits, which matters because the partitions of a card share one. */
extern const struct gpu_syntax gpu_hip_syntax;

/* Whether it is the architecture of a Ryzen's GPU, which KFD shows just as it shows a card. */
bool gpu_arch_is_built_in(const char *arch);

/* The GPUs in the output of hipInfo, which may be NULL. hipInfo is a HIP program, so it has already
 * left out those that `value`, the list in HIP's variable or NULL, hides. */
gpu_list gpu_parse_hipinfo(struct arena *arena, const char *text, const char *value);

/* The value of the variable that HIP reads, or NULL. */
const char *gpu_hip_value(const str_list *env);

#endif
