/* NVIDIA's GPUs: what nvidia-smi says of them, and which of them CUDA shows to a program. */
#ifndef RTEST_OS_GPU_NVIDIA_H
#define RTEST_OS_GPU_NVIDIA_H

#include "os/gpu_list.h"

struct nvidia {
    gpu_list cards;     /* in nvidia-smi's order, until they are put into CUDA's */
    gpu_list instances; /* that MIG has cut from them */
    str_list parents;   /* the UUID of each instance's card */
};

/* `table` has lines of "index, uuid, compute_cap, memory.total"; old drivers lack the third.
 * `listing` is the output of `nvidia-smi -L`. Either may be NULL. */
struct nvidia nvidia_parse(struct arena *arena, const char *table, const char *listing);

/* Whether it matters, with this environment, which card CUDA takes for the fastest. */
bool nvidia_needs_order(const struct nvidia *nvidia, const str_list *env);
/* Fails, and changes nothing, unless there are UUIDs and each is a card's. */
bool nvidia_take_order(struct arena *arena, struct nvidia *nvidia, const str_list *uuids);
/* Puts the newest architecture first, and among equals the most memory. */
void nvidia_guess_order(struct nvidia *nvidia);

/* Those that a value of CUDA_VISIBLE_DEVICES leaves; all for NULL. A process gets only one MIG
 * instance, but each worker can have another. */
gpu_list nvidia_visible(struct arena *arena, const struct nvidia *nvidia, const char *value);

#endif
