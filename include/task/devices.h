/* Gives each worker one GPU, inside the allocation that rtest inherited. */
#ifndef RTEST_TASK_DEVICES_H
#define RTEST_TASK_DEVICES_H

#include "os/gpu.h"

struct devices {
    enum gpu_vendor vendor;
    str_list entries;      /* as the variables spell them; empty without --devices */
    gpu_list gpus;         /* one for each entry */
    index_list numbers;    /* each one's number for a program that rtest does not narrow */
    str_list variables;    /* the visibility variables to set */
    bool is_everything;    /* "auto" left none out */
    const char *inherited; /* the first one's value in rtest's environment, or NULL */
};

/* `request` is "auto" or a list. Its numbers count within the inherited list, if there is one. */
bool devices_resolve(struct arena *arena, const char *request, const struct gpu_inventory *gpus,
                     const str_list *env, struct devices *out, struct error *err);

/* Whether a process with this environment has an allocation of its own, in place of rtest's. */
bool devices_are_overridden(const struct devices *devices, const str_list *env);

/* Makes only the worker's device visible in `env`, and returns it. Workers count from 0. */
const char *devices_assign(struct arena *arena, const struct devices *devices, size_t worker,
                           str_list *env);
/* Makes all of them visible. */
void devices_assign_all(struct arena *arena, const struct devices *devices, str_list *env);

/* Moves an assignment from the variables that HIP reads to the one that OpenCL obeys. */
void devices_assign_below_hip(struct arena *arena, const struct devices *devices, str_list *env);

#endif
