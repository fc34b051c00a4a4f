/* How much work to give a process. Pure arithmetic; all times are seconds from now. */
#ifndef RTEST_SCHEDULE_BATCH_SIZE_H
#define RTEST_SCHEDULE_BATCH_SIZE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    /* A program with no more cases than this is not worth a probe of its own. */
    SMALL_PROGRAM_CASES = 24
};

struct outlook {
    double work;           /* that no process has yet, of all programs */
    double own_work;       /* the part that is this program's */
    const double *free_at; /* when each worker can take more, ascending; the first is 0 */
    size_t workers;
    double start;      /* what a process of this program costs to start */
    double queue;      /* how much each start delays the next one */
    double last_ready; /* when the starts under way will be through */
};

/* When everything would be over if the work could be cut anywhere. */
double batch_size_finish(const struct outlook *outlook);

/* The seconds of cases that the worker who is free now should take. */
double batch_size_share(const struct outlook *outlook);

/* The most cases of unknown times to put behind each other, since any of them may be long. `mean`
 * is what such a case may be expected to take. */
size_t batch_size_cautious(double start, bool is_cheap, double mean);

/* A limit that grows as a program's cases prove short. */
size_t batch_size_trusted(size_t own_cases, size_t seen_cases, size_t workers);

/* A process that dies early was asked for most of its cases in vain, so ask for fewer. */
size_t batch_size_after_deaths(size_t own_cases, size_t deaths);

/* How many of a program's cases to try first, when nothing is known of their times. */
size_t batch_size_probe(size_t own_cases, size_t all_cases, size_t workers);

#endif
