/* What a job has learnt of its GPUs. All of its runs and programs share this.
 *
 * A GPU is known by its number: 1 + its position in --devices, or else 1 + its id in ctest's
 * resource spec. A process that rtest has not put on one GPU has the number GPU_UNPLACED, which
 * stands for whatever GPU such processes take. */
#ifndef RTEST_JUDGE_GPU_HEALTH_H
#define RTEST_JUDGE_GPU_HEALTH_H

#include "model/result.h"

enum {
    GPU_UNPLACED = 0,
    GPU_NUMBERS = 129, /* a further GPU counts as GPU_UNPLACED */
};

/* Why a GPU gets no more cases. */
enum retirement {
    GPU_IN_USE,
    GPU_FAILS_CASES, /* that pass on another */
    GPU_STAYS_HUNG,
};

/* Times are by clock_now. */
struct gpu_state {
    char name[64]; /* for the user; empty if the job has no such GPU, and for GPU_UNPLACED */
    size_t model;  /* equal for GPUs that are not known to differ */
    enum retirement retirement;
    bool is_announced; /* the user has been told of that */
    size_t reruns;     /* how many processes have been moved to it from a bad GPU */

    bool has_passed;
    double last_pass; /* when the latest case started that passed */
    bool has_hung;    /* by the driver's word, during a case that ran between these two times */
    double hang_from;
    double hang_to;
    size_t timeouts; /* since then */
};

/* Zeroed, it knows only GPU_UNPLACED. */
struct gpu_health {
    struct gpu_state of[GPU_NUMBERS];
    size_t retired;
    size_t announced; /* of those */
};

/* How one case ended on a GPU. */
struct gpu_event {
    enum status status;
    bool says_hang;
    bool is_telling; /* it is the case's first run, and no known failure */
    double from;
    double to;
};

static inline size_t gpu_number(size_t position)
{
    return position + 1 < GPU_NUMBERS ? position + 1 : GPU_UNPLACED;
}

/* Retires a GPU on which, after the driver has reported a hang, several cases time out and none
 * passes. */
void gpu_health_see(struct gpu_health *health, size_t gpu, struct gpu_event event);

/* Only the first reason counts. */
void gpu_health_retire(struct gpu_health *health, size_t gpu, enum retirement reason);

/* Whether `other` is in use, and is another GPU of the same model as `gpu`. */
bool gpu_health_is_peer(const struct gpu_health *health, size_t gpu, size_t other);

/* Whether GPUs have been retired, and no other is left. */
bool gpu_health_has_none_left(const struct gpu_health *health);

#endif
