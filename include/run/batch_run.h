/* One process of a batch: gives each outcome to its case, and hands what is left open to
 * run/recovery.h and run/resume.h. It does not matter here who started the process. */
#ifndef RTEST_RUN_BATCH_RUN_H
#define RTEST_RUN_BATCH_RUN_H

#include "run/program_run.h"

struct batch_failure {
    size_t index;
    size_t order;
    bool is_held;        /* it has no result yet */
    bool is_starved;     /* as run/starvation.h has it */
    bool is_of_new_kind; /* its message differs from that of its last attempt */
};

/* Of the measurements that fell into some span of time. */
struct gpu_tally {
    size_t peak; /* MiB */
    size_t samples;
    double shares; /* the sum of the parts that the process had of a saturated GPU, or of 1 */
};

struct told_case {
    size_t index;
    size_t order; /* as in struct outcome, or that of the case before if it never started */
};

struct batch_run {
    struct arena *arena;
    struct program_run *program;
    struct batch batch;
    uint32_t serial;

    /* The caller keeps these up to date. */
    struct origin origin;
    double started;
    bool hit_process_limit; /* ctest's TIMEOUT, for all its cases together */
    bool has_shared_gpu;
    const char *own_log;     /* of only this process, whereas the origin's may be all of ctest's */
    str_list inner_journals; /* as in run/nested.h */
    struct gpu_tally gpu;    /* of the whole process */
    struct map gpu_by_case;  /* a name -> struct gpu_tally */

    size_t known_cases;             /* the size of the catalog when it started */
    double clock;                   /* when the last case ended */
    index_list told;                /* the cases that ran, each once */
    VEC(struct told_case) sequence; /* the same, for their order */
    struct ordering ordering;
    double first_started; /* of those, or 0 */
    double case_seconds;
    struct process_log captured;
    VEC(struct batch_failure) failures;
    index_list starved;
    const char *output_outside_cases; /* once it has ended */
    size_t cleared;                   /* cases that had failed before and now did not */
    bool ran_unrequested;             /* cases that it was not asked to run */
    bool has_announced_failure;
    bool is_bisected; /* as resume_bisects has it */
};

struct batch_run *batch_run_begin(struct arena *arena, struct program_run *program,
                                  struct batch batch);

/* Takes a measurement of the process. `name` is the case that was open, or NULL. `contenders` is
 * as admission_count_contenders gives it. */
void batch_run_measure(struct batch_run *self, const char *name, size_t memory, size_t contenders);

/* For `report_early` of judge/observation.h. Its context is the batch run. */
bool batch_run_report_early(void *context, const struct outcome *outcome);

/* Adds what the process was asked for to the evidence, has it judged, and acts on the judgement.
 * Returns how far the process got. */
enum reach batch_run_conclude(struct batch_run *self, struct evidence evidence);

#endif
