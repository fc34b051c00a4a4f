/* Learns, while a program runs, what its cases take and what a process of it costs besides.
 *
 * Start-ups on one GPU get in each other's way in one of two manners. Behind a lock they finish one
 * after another; where the driver shares its time they all finish late, together. Either way each
 * one adds the same delay, which is the `queue` of a start cost. */
#ifndef RTEST_RUN_TIMING_H
#define RTEST_RUN_TIMING_H

#include "model/event.h"

/* Start-ups that overlapped, of any programs, as of the last one to finish. */
struct crowd {
    struct pace *pace; /* the last one's */
    double took;       /* the last one */
    double first_launch;
    double finished;
    size_t count;
};

struct pace {
    const struct start_cost *past; /* from history, or NULL */
    double past_mean;              /* likewise; negative if unknown */
    double listing;                /* seconds that listing took: a start without the GPU's */

    struct start_cost seen; /* the cheapest start so far, if `starts` > 0 */
    size_t starts;
    bool started_alone;   /* once, so that the cheapest start is the true cost */
    bool saw_overlap;     /* so `seen.queue` is the shortest gap between two start-ups' ends */
    struct crowd slowest; /* as of this program's slowest start-up in a crowd */
    double exit;          /* the shortest time from a last case to its process's end, or 0 */
    double timed_seconds;
    size_t timed_cases;
    bool has_sample; /* enough was timed to plan by */

    double first_launch;
    double last_launch;
    double gate; /* when the last start is expected to be through */
};

/* Times one process. */
struct stopwatch {
    double launched;
    size_t cases;          /* that it is to run; 0 if unknown */
    double first_expected; /* the first case's own time by history; negative if unknown */
    double first_started;
    double first_ended;
    double last_ended;
    size_t counted;
    bool start_is_recorded;
};

struct stopwatch pace_launch(struct pace *pace, double now);

/* Call it whenever the numbers of started and ended cases may have changed. */
void pace_watch(struct pace *pace, struct stopwatch *watch, struct crowd *last, size_t started,
                size_t ended, double now);
/* `cases` is how many the process got through. */
void pace_finish(struct pace *pace, struct stopwatch *watch, size_t cases, double now);

/* Seconds per case; negative if it is too early to say. */
double pace_mean(const struct pace *pace);
/* Whether this many cases are a great number of instant ones. */
bool pace_is_bulk(const struct pace *pace, size_t cases);
/* The best estimate so far, without the program's name. */
struct start_cost pace_start_cost(const struct pace *pace);

#endif
