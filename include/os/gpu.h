/* Finds the machine's GPUs without linking to any GPU runtime. */
#ifndef RTEST_OS_GPU_H
#define RTEST_OS_GPU_H

#include "os/process.h"

enum gpu_vendor {
    GPU_NONE,
    GPU_AMD,
    GPU_NVIDIA,
};

struct gpu {
    const char *arch; /* "gfx90a" or "sm_90"; NULL if unknown */
    const char *uuid; /* "GPU-..."; NULL if unknown */
    double vram;      /* GiB; 0 if unknown */
};

typedef VEC(struct gpu) gpu_list;

struct gpu_inventory {
    enum gpu_vendor vendor;
    gpu_list visible; /* those that a program with rtest's environment sees, in its order */
};

/* Asks KFD's sysfs, then rocminfo, then nvidia-smi. */
struct gpu_inventory gpu_detect(struct arena *arena, struct supervisor *supervisor);

/* The steps of gpu_detect. `root` is "/" outside tests. */
gpu_list gpu_read_kfd(struct arena *arena, const char *root);
gpu_list gpu_parse_rocminfo(struct arena *arena, const char *text);
gpu_list gpu_parse_nvidia_smi(struct arena *arena, const char *text);
/* Those that a *_VISIBLE_DEVICES value leaves; all for NULL. */
gpu_list gpu_restrict(struct arena *arena, const gpu_list *gpus, const char *value);

#endif
