/* Chooses the cases with which a GPU is tried, and tries it. inquiry/device.h says what for. */
#ifndef RTEST_INQUIRY_WITNESSES_H
#define RTEST_INQUIRY_WITNESSES_H

#include "inquiry/state.h"

#define WITNESS_PURPOSE "to see whether a GPU is bad"

/* The experiments that may serve, the best first. `wants_passed` takes only cases that have passed.
 * None of them has the first of the suspects. */
experiment_list witnesses_choose(struct arena *arena, const struct hearing *self,
                                 bool wants_passed);

/* Whether the witness fails its first try on the question's GPU. */
bool witnesses_fail(struct hearing *self, struct experiment witness);

/* Tries it there again, and on the first of `peers` that works. Returns that peer if the witness
 * always passes there and always fails here, and else GPU_UNPLACED. */
size_t witnesses_compare(struct hearing *self, struct experiment witness, const index_list *peers);

/* Whether a witness that once passed now hangs on the question's GPU, and does so again. */
bool witnesses_hang(struct hearing *self, struct experiment witness);

/* Experiments of one case each, none of which has failed. Those that are the most likely to pass on
 * the question's GPU come first. */
experiment_list witnesses_choose_controls(struct arena *arena, const struct hearing *self);

/* Whether one of the controls passes on the question's GPU. */
bool witnesses_find_gpu_working(struct hearing *self, const experiment_list *controls);

#endif
