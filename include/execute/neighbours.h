/* Remembers which cases ran at the same time, so that a failure can be tried beside them again. */
#ifndef RTEST_EXECUTE_NEIGHBOURS_H
#define RTEST_EXECUTE_NEIGHBOURS_H

#include "schedule/workload.h"

/* How exact the times of cases are. */
#define NEIGHBOURS_SLACK_SECONDS 0.05

/* A case that ran beside a failure. */
struct neighbour {
    struct workload *program;
    size_t index;        /* CATALOG_NONE for all that its command selects */
    const void *process; /* equal for the cases of one process */
    double lead;         /* how long before the failure it had begun; 0 if that is unknown */
};

typedef VEC(struct neighbour) neighbour_list;

/* Zeroed, it is ready. */
struct neighbourhood {
    struct arena arena;
    VEC(struct past_process) processes; /* in the order in which they ended */
    VEC(struct moment) failures;        /* the whole time of each process that had one */
    VEC(struct retired_program) retired;
    size_t released; /* how many of those have been freed, or kept for good */
};

/* Whether rtest is to blame if processes of the two programs clash, and can start both again. */
bool neighbours_may_meet(const struct roster *a, const struct roster *b);

/* Whether a case that ran for this long overlapped with the moment. */
bool neighbours_overlap(struct moment moment, double started, double seconds);

void neighbourhood_add(struct neighbourhood *self, struct workload *program,
                       const struct trial *trial);

neighbour_list neighbourhood_find(struct arena *arena, const struct neighbourhood *self,
                                  const struct workload *program, struct moment moment);

/* Takes over a program that is done. It is freed by the next function, unless it was a neighbour of
 * a failure. */
void neighbourhood_retire(struct neighbourhood *self, struct roster *roster);

/* `oldest` is when the oldest process started that still runs. */
void neighbourhood_release(struct neighbourhood *self, double oldest);

#endif
