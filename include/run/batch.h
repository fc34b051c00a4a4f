/* Cases of one program that are to run in one process, and why. */
#ifndef RTEST_RUN_BATCH_H
#define RTEST_RUN_BATCH_H

#include "framework/outcome.h"
#include "judge/judge.h"
#include "model/process_record.h"

enum batch_kind {
    BATCH_FIRST,    /* cases that have not run yet */
    BATCH_DECLARED, /* the same, all of them known failures, kept apart so that they hide nothing */
    BATCH_LARGE,    /* the same, kept apart for the GPU memory that they take */
    BATCH_WHOLE,    /* whatever the command selects; `cases` holds those known to be among them */
    BATCH_RETRY,    /* one failed case, under --retries */
    BATCH_ALONE,    /* cases that lacked memory beside other workers */
    BATCH_RECHECK,  /* cases that failed after another one, in a fresh process */
    BATCH_PROBE,    /* one of those, to see whether rechecking the others is worth it */
    BATCH_CHECK,    /* the cases of an earlier process, without those that are excused */
    BATCH_CONFIRM,  /* a known failure and what followed it, to see its victims fail again */
    /* Experiments, whose outcomes are no results. All but the last are for run/arrangement.h. */
    BATCH_OWN_ORDER, /* cases as the command would have run them */
    BATCH_TRACE,     /* some of the joined tests whose process failed outside its cases */
    BATCH_REPLAY,    /* the cases of an earlier process, to see a failure come back */
    BATCH_TRIAL,     /* one of rtest diagnose */
};

/* What a process with a failure ran, for run/reproduction.h. */
struct process_cases {
    index_list cases; /* in their order */
    struct ordering ordering;
    bool is_whole;    /* they are what its command selects */
    bool hides_order; /* so `cases` has them as they are listed */
    size_t exact_replays;
    const char *replays[SEEN_BY_JOB + 1]; /* of all of them, by visibility; NULL until needed */
};

/* Where an attempt ran. */
struct origin {
    const char *log;
    const char *device;
    uint16_t worker;               /* from 1 */
    struct process_cases *process; /* NULL until it is over, and if nothing failed */
    const struct nested *nested;   /* NULL unless it is over, and had an rtest inside */
};

/* The failed attempts of something that has no result yet. */
struct failed_attempts {
    attempt_list earlier;
    size_t starved; /* how many of them all lacked memory beside other workers */
    struct outcome last;
    struct origin origin;
    index_list process;                /* the cases that ran in the process of the last one */
    enum flaky_cause cause;            /* that has been shown, or CAUSE_NONE */
    const char *explanation;           /* of that */
    const char *suspected_culprit;     /* set while it is taken for a victim */
    const struct outcome *unconfirmed; /* how it fared without a known failure, or NULL */
};

static inline bool attempts_only_starved(const struct failed_attempts *attempts)
{
    return attempts && attempts->starved > attempts->earlier.count;
}

/* Takes what a trial showed. */
struct trial_sink {
    void (*conclude)(void *context, const struct judgement *judgement,
                     const struct evidence *evidence);
    void *context;
    bool runs_whole; /* as BATCH_WHOLE does */
};

struct batch {
    enum batch_kind kind;
    index_list cases;
    double gpu_memory;                   /* as in struct demand */
    size_t retries;                      /* that --retries has spent on these cases */
    struct failed_attempts *own_failure; /* of the program itself, which this batch retries */

    index_list held_back; /* of a probe: the cases that wait for its outcome */

    const struct ordering *ordering; /* or NULL for the job's */
    const struct trial_sink *trial;
    struct suspect *suspect; /* of an experiment, which may serve others too */

    /* Of a check. */
    const char *excused; /* the first case that it leaves out */
    index_list original; /* the cases of the earlier process, in their order */
    size_t depth;        /* how many checks led to it */
};

typedef VEC(struct batch) batch_list;

static inline bool batch_is_first(const struct batch *batch)
{
    return batch->kind <= BATCH_LARGE;
}

static inline bool batch_is_experiment(const struct batch *batch)
{
    return batch->kind >= BATCH_OWN_ORDER;
}

#endif
