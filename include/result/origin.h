/* Where an outcome came from: what a report needs to know of its process. */
#ifndef RTEST_RESULT_ORIGIN_H
#define RTEST_RESULT_ORIGIN_H

#include "model/process_record.h"

struct nested;

/* What a process with a failure ran, for result/reproduction.h. */
struct process_cases {
    index_list cases; /* in their order */
    struct ordering ordering;
    bool is_whole;    /* they are what its command selects */
    bool hides_order; /* so `cases` has them as they are listed */
    size_t exact_replays;
    const char *replays[SEEN_BY_JOB + 1]; /* of all of them, by visibility; NULL until needed */
};

struct origin {
    const char *log;
    const char *device;
    size_t gpu;                    /* as in judge/gpu_health.h */
    uint16_t worker;               /* from 1 */
    bool has_passed;               /* by ctest, which tells that before the rest can be read */
    struct process_cases *process; /* NULL until it is over, and if nothing failed */
    const struct nested *nested; /* NULL unless it is over, and had an rtest inside or `results` */
};

#endif
