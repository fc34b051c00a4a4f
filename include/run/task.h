/* One process that the scheduler has started for a unit: a listing, a batch or a whole test. */
#ifndef RTEST_RUN_TASK_H
#define RTEST_RUN_TASK_H

#include "run/capture.h"
#include "run/unit.h"

struct task;

struct task_type {
    void (*output)(struct task *task, const char *bytes, size_t length);
    /* Called after every wait. Returns when its own time limit runs out, or NEVER. */
    double (*tick)(struct task *task, double now);
    void (*end)(struct task *task, const struct ending *ending);
};

struct task {
    struct arena *arena;
    const struct task_type *type;
    void *state; /* the type's own */
    struct unit *unit;
    struct crowd *crowd;
    size_t worker; /* from 0 */
    struct launch launch;
    const char *scratch;
    const char *device;
    struct observer *observer; /* or NULL */
    const char *report;        /* that the process should write, or NULL */
    struct process *process;
    struct capture capture;
    double started;
    size_t cases;
    double expected_seconds; /* negative if unknown */
    enum stop stop;
    bool has_connected; /* to its port */
    bool over;

    const char *activity; /* the open case, or NULL */
    double activity_since;
    size_t seen_events; /* starts and ends of cases, as of then */
};

/* The task lives in an arena of its own, which the scheduler destroys when it is over. */
struct task *task_create(struct unit *unit, size_t worker);

/* Has the framework prepare the launch, with a port if one can be had, and starts it. `request` is
 * NULL to start the launch as it is. On failure the task is over. */
bool task_start(struct task *task, struct batch_request *request, struct error *err);

/* Brings the observer and `activity` up to date. */
void task_follow(struct task *task, double now);
/* When the open case, or the wait for the next one, has lasted `limit`; NEVER if that is 0. */
double task_case_deadline(const struct task *task, double limit);

void task_stop(struct task *task, enum stop stop);

struct venue task_venue(const struct task *task, double started);

/* Whether a failure-regex sees this task's output in case mode, as it would have as written. */
bool task_output_is_scanned(const struct task *task);

#endif
