/* One process of a batch, whoever started it. This finds the case of each outcome, has the process
 * judged, and hands on what it showed as a trial. It does not know why the batch runs. */
#ifndef RTEST_EXECUTE_BATCH_RUN_H
#define RTEST_EXECUTE_BATCH_RUN_H

#include "result/origin.h"
#include "schedule/workload.h"
#include "task/task.h"

struct batch_run;
struct neighbourhood;
struct result_files;

/* Who takes what a process shows. Any member may be NULL. */
struct batch_sink {
    /* Is offered each pass, skip and provisional failure of a first run as it comes. Returns
     * whether that has its result now. */
    bool (*take_early)(struct batch_run *run, size_t index, const struct outcome *outcome);
    /* Takes `run->trial`, which it may change. */
    void (*take)(struct batch_run *run, const struct evidence *evidence,
                 const struct judgement *judgement);
    void *context;
    struct overlap *start_ups;
    struct neighbourhood *neighbourhood;
};

/* Of the measurements that fell into some span of time. */
struct gpu_tally {
    size_t peak; /* MiB */
    size_t samples;
    double shares; /* the sum of the parts that the process had of a saturated GPU, or of 1 */
};

/* When a case last started, as in struct outcome. */
struct start {
    uint32_t round; /* from 1 */
    uint32_t order;
};

enum mark {
    MARK_ASKED = 1,
    MARK_SEEN = 2,
};

struct batch_run {
    struct arena *arena;
    struct workload *program;
    struct roster *roster;
    struct batch batch;
    struct batch_sink sink;

    /* Whoever starts the process keeps these up to date, and the trial's `started`, `had_company`,
     * `hit_limit` and `was_interrupted`. */
    struct origin origin;
    const char *own_log;     /* of only this process, whereas the origin's may be all of ctest's */
    str_list inner_journals; /* as in result/nested.h */
    const struct result_files *result_files; /* watched from its start, read at its end; or NULL */
    const struct footprint *footprint;       /* NULL unless it was watched */
    bool has_shared_gpu;
    bool has_fault_signal; /* it may have died of a fault that a tracer would catch */

    struct trial trial;
    size_t known_cases;       /* the size of the catalog when it started */
    bool ran_unrequested;     /* cases that it was not asked to run */
    sighting_list suspicions; /* its provisional failures, where the job may stop for them */
    size_t foreseen;          /* how many of the first of those are sure to stand */

    VEC(uint8_t) marks;            /* enum mark bits, for each case of the catalog */
    VEC(struct start) starts;      /* likewise, where a case may have a twin */
    double clock;                  /* when the last case ended */
    struct map provisional_starts; /* a case's name -> its start, by clock_now */
    struct gpu_tally gpu;          /* of the whole process */
    struct map gpu_by_case;        /* a name -> struct gpu_tally */
    struct process_log captured;
};

struct batch_run *batch_run_begin(struct arena *arena, struct workload *program, struct batch batch,
                                  struct batch_sink sink);

/* Whether the process may run several discovered tests, which ctest would have started one by one.
 */
bool batch_run_joins_tests(const struct batch_run *self);

/* ctest's limit for one of the process's tests, counted from `start`. */
struct time_limit batch_run_ctests_limit(const struct batch_run *self, double start);

/* Takes a measurement of the process. `name` is the case that was open, or NULL. `contenders` is
 * as admission_count_contenders gives it. */
void batch_run_measure(struct batch_run *self, const char *name, size_t memory, size_t contenders);

/* For `report_early` of judge/observation.h. Its context is the batch run. */
bool batch_run_report_early(void *context, const struct outcome *outcome);

/* The sighting of an outcome in this process. `evidence` is NULL while that runs. */
struct sighting batch_run_sight(const struct batch_run *self, size_t index,
                                const struct outcome *outcome, const struct evidence *evidence);

/* Whether the process has reported the case. */
static inline bool batch_run_has_seen(const struct batch_run *self, size_t index)
{
    return index < self->marks.count && (self->marks.items[index] & MARK_SEEN);
}

/* Adds what the process was asked for to the evidence, has it judged, and gives it to the sink. */
void batch_run_conclude(struct batch_run *self, struct evidence evidence);

/* Tells the sink that the batch will not start. */
void batch_run_refuse(struct workload *program, struct batch batch, struct batch_sink sink,
                      const char *reason);

#endif
