/* Learns, while a program runs, what its cases take and what a process of it costs besides.
 *
 * Start-ups on one GPU delay each other in one of two ways. Behind a lock they finish one after
 * another; where the driver shares its time they all finish late, together. Either way each one
 * adds the same delay, which is the `queue` of a start cost. */
#ifndef RTEST_SCHEDULE_TIMING_H
#define RTEST_SCHEDULE_TIMING_H

#include "model/event.h"

/* A series of start-ups that overlapped, of any programs. */
struct overlap {
    struct timing *last; /* the program whose start-up finished last */
    double took;         /* that start-up */
    double first_launch;
    double finished;
    size_t count;
};

/* Of one program. */
struct timing {
    const struct start_cost *past; /* from history, or NULL */
    double past_mean;              /* likewise; negative if unknown */
    double listing;                /* seconds that listing took: a start without the GPU's */

    bool uses_gpu; /* as measured, now or by history */

    struct start_cost seen; /* the cheapest start so far, if `starts` > 0 */
    size_t starts;
    bool started_alone;     /* once, so that the cheapest start is the true cost */
    bool saw_overlap;       /* so `seen.queue` is the shortest gap between two start-ups' ends */
    struct overlap slowest; /* as it stood after this program's slowest overlapping start-up */
    double exit;            /* the shortest time from a last case to its process's end, or 0 */

    double timed_seconds;
    size_t timed_cases;
    bool has_sample; /* enough was timed to plan by */

    /* Of every case that was seen to start, also first ones and those that are still running. */
    double seen_seconds;
    size_t seen_cases;
    double longest_case;

    double first_launch;
    double last_launch;
    double last_ready; /* when the last process is expected to have started up */
};

/* Of one process. */
struct process_timing {
    double launched;
    size_t cases;          /* that it is to run; 0 if unknown */
    double first_expected; /* the first case's own time by history; negative if unknown */
    double first_started;
    double first_ended;
    double had_context; /* when it was first seen to hold a GPU context, or 0 */
    double last_ended;
    double followed; /* when `seen_seconds` last took it in */
    size_t started;
    size_t counted;
    bool start_is_recorded;
};

struct process_timing timing_launch(struct timing *timing, double now);

/* Call it whenever the numbers of started and ended cases may have changed. `overlap` is shared by
 * all programs of the run. */
void timing_follow(struct timing *timing, struct process_timing *process, struct overlap *overlap,
                   size_t started, size_t ended, double now);

/* `cases` is how many the process got through. */
void timing_finish(struct timing *timing, struct process_timing *process, size_t cases, double now);

/* Seconds per case; negative if it is too early to say. */
double timing_mean(const struct timing *timing);

/* Whether this many cases are a great number of instant ones. */
bool timing_is_bulk(const struct timing *timing, size_t cases);

/* Whether a start of these seconds costs so little that it is no reason to avoid one. */
bool timing_is_cheap(double start);

/* Whether the program's starts do. Where its
 * first cases were long, they may have been a GPU's warm-up, and `others_are_cheap` decides. */
bool timing_starts_cheaply(const struct timing *timing, bool others_are_cheap);

/* The seconds before its first case, as its listing or else its history shows them; or 0. */
double timing_start_up(const struct timing *timing);

/* The best estimate so far, without the program's name. */
struct start_cost timing_start_cost(const struct timing *timing);

#endif
