/* A test that skips when it finds no usable GPU tests nothing on a bad one. That GPU may be shown
 * to be bad only long after, so the skips are checked when the job is over. */
#ifndef RTEST_RESULT_GPU_SKIPS_H
#define RTEST_RESULT_GPU_SKIPS_H

#include "base/map.h"
#include "judge/gpu_health.h"
#include "model/event.h"

/* Zeroed but for the arena, it is ready. */
struct gpu_skips {
    struct arena *arena;
    struct map by_reason;
    VEC(struct skip_reason *) reasons;
};

void gpu_skips_add(struct gpu_skips *self, size_t gpu, const char *reason, const char *name);

/* The job is incomplete if some reason was given only on GPUs that are now retired. */
void gpu_skips_check(const struct gpu_skips *self, const struct gpu_health *health,
                     const struct event_sink *sink);

#endif
