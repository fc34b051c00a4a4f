/* GPUs, and the lists that *_VISIBLE_DEVICES variables make of them. */
#ifndef RTEST_OS_GPU_LIST_H
#define RTEST_OS_GPU_LIST_H

#include "base/str.h"

#define HIP_VARIABLE "HIP_VISIBLE_DEVICES"
#define CUDA_VARIABLE "CUDA_VISIBLE_DEVICES"
#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"
#define OPENCL_VARIABLE "GPU_DEVICE_ORDINAL" /* of AMD's OpenCL */

/* Zeroed, nothing is known of it. */
struct gpu {
    const char *name;       /* the model's; or NULL */
    const char *arch;       /* "gfx90a" or "sm_90", as programs see it; or NULL */
    const char *uuid;       /* "GPU-..." or "MIG-..."; or NULL */
    double vram;            /* GiB; or 0 */
    bool is_built_in;       /* into a desktop's or a laptop's processor */
    const char *rocr_entry; /* what names an AMD GPU in ROCR's variable; NULL if that is unknown */
    const char *hip_entry;  /* its entry in HIP's variable; NULL if its position tells that */
};

typedef VEC(struct gpu) gpu_list;

/* How a runtime reads its variable. */
struct gpu_syntax {
    /* The entries, without repeats, up to the first that can name no GPU. */
    str_list (*entries)(struct arena *arena, const char *value);
    /* The GPU that an entry names, or NULL. */
    const struct gpu *(*find)(const gpu_list *gpus, const char *entry);
};

/* CUDA's and ROCR's: an entry is a number, or the start of a UUID that no other GPU shares. */
extern const struct gpu_syntax gpu_plain_syntax;

/* Those that a variable's value leaves, in its order; all for NULL. */
gpu_list gpu_restrict(struct arena *arena, const struct gpu_syntax *syntax, const gpu_list *gpus,
                      const char *value);

/* The first that is not built in, or NULL. */
const struct gpu *gpu_first_card(const gpu_list *gpus);

bool gpu_is_mig(const struct gpu *gpu);

/* "NVIDIA H100 80GB HBM3, sm_90". It is the same for equal GPUs, so reports can group by it. */
const char *gpu_describe(struct arena *arena, const struct gpu *gpu);

#endif
