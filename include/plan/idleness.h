/* Measures what keeps the workers of -j idle, and names the main cause if it cost much of the job's
 * time. It goes by samples of what the busy workers run. */
#ifndef RTEST_PLAN_IDLENESS_H
#define RTEST_PLAN_IDLENESS_H

#include "base/map.h"
#include "ctest/test.h"
#include "model/event.h"

/* Zeroed but for the arena, it is ready. */
struct idleness {
    struct arena *arena;
    struct map by_key;
    VEC(struct idle_cause *) causes;
};

/* A short span of time in which some workers had nothing to do. */
struct idle_span {
    double end; /* tells one span from another */
    double seconds;
    size_t idle;
    size_t workers;
    bool lacks_resources; /* some test has had to wait for those of the resource spec */
};

/* What one worker ran meanwhile. A piece is what no schedule could divide: a case, or else the
 * whole program. */
struct busy_worker {
    size_t number;
    const char *program;
    const struct ctest_test *test; /* or NULL */
    const char *open_case;         /* if that is the piece, or NULL */
    double piece_began;
};

/* Call it for each worker that was busy in the span. */
void idleness_add(struct idleness *self, const struct idle_span *span,
                  const struct busy_worker *worker);

/* One line on the main cause, or NULL if none mattered in a job of this length. */
const char *idleness_describe(struct arena *arena, const struct idleness *self, double job_seconds);

#endif
