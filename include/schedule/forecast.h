/* What the workers are doing and what work is left, and the forecasts that follow from it. */
#ifndef RTEST_SCHEDULE_FORECAST_H
#define RTEST_SCHEDULE_FORECAST_H

#include "schedule/waiting.h"

/* What a worker is busy with. */
struct assignment {
    struct workload *program; /* NULL if it is free */
    struct arena arena;       /* of its batch */
    double started;
    size_t cases;
    bool is_first_run;
    double expected_seconds; /* negative if unknown */
    bool is_guess;           /* that rests on a mean, and not on these cases' own times */
};

struct schedule {
    struct pool *pool;              /* of the first run; any others share its workers */
    struct assignment *assignments; /* by worker */
    struct waiting waiting;
    struct backlog backlog;
    struct overlap start_ups;
};

/* Brings the program's part of the backlog up to date. */
void forecast_recount(struct schedule *schedule, struct workload *program);

/* The seconds of work that no process has yet. `guess` is for a case of unknown time. */
double forecast_work(const struct schedule *schedule, double guess);

/* What a case of any program has taken so far; 0 before the first. */
double forecast_mean(const struct schedule *schedule);

bool forecast_starts_cheaply(const struct schedule *schedule, const struct workload *program);

/* When the worker will be free, in seconds from now. */
double forecast_free_in(const struct schedule *schedule, size_t worker, double now, double guess);

/* Until all is done; negative while it is unknown. */
double forecast_seconds_left(const struct schedule *schedule, double now);

#endif
