/* Where a case was when it crashed, or when it was stopped. */
#ifndef RTEST_MODEL_STACKS_H
#define RTEST_MODEL_STACKS_H

#include "base/frame.h"
#include "format/json.h"

struct thread_stack {
    int process; /* ids; 0 if unknown */
    int thread;
    frame_list frames;
};

struct stacks {
    VEC(struct thread_stack) threads; /* the one that matters comes first */
    frame_list kernels;               /* where each that was running on a GPU stood */
};

/* These take NULL for `stacks`, and the first two may return it. */
const struct stacks *stacks_copy(struct arena *arena, const struct stacks *stacks);
/* The first thread's first frame that is the project's own and has a line. */
const struct frame *stacks_place(const struct stacks *stacks);
/* Adds the members `threads` and `kernels`, unless they would be empty. */
void stacks_to_json(struct arena *arena, cJSON *object, const struct stacks *stacks);

/* NULL if the object has neither. The strings are borrowed. */
struct stacks *stacks_from_json(struct arena *arena, const cJSON *object);

#endif
