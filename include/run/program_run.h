/* A program while it is being run: its cases, and what has become of each. */
#ifndef RTEST_RUN_PROGRAM_RUN_H
#define RTEST_RUN_PROGRAM_RUN_H

#include "run/batch.h"
#include "run/run.h"

#define UNSTABLE_ADVICE                                                                            \
    "its cases differ from one process to the next, or it overrides its filter; "                  \
    "if it draws them at random, fix its seed"

enum case_state {
    CASE_UNWANTED,
    CASE_WAITING, /* in the queue */
    CASE_CLAIMED, /* by a batch, which is running or about to */
    CASE_DONE,
};

struct case_record {
    uint8_t state;  /* enum case_state */
    uint8_t status; /* once it is done: enum status, before any excuse */
    bool needs_own_gpu;
    bool was_contended; /* as in struct case_history */
    float estimate;     /* seconds by history; negative if unknown */

    /* Processes count from 1. */
    uint32_t asked_of;                /* the last process that was to run it */
    uint32_t told_by;                 /* the last one that told of it, */
    uint32_t told_in;                 /* and in which round */
    uint32_t failed_in;               /* the last one in which it failed */
    struct failed_attempts *failures; /* or NULL */
};

/* Only run/queue.c changes it. */
struct queue {
    index_list order; /* the next case is last */
    size_t count;
    size_t unestimated;
    double seconds;    /* the estimates of the others */
    double gpu_memory; /* the most that any of them needs */
};

/* Sums over programs, which are kept up to date so that nothing has to visit them all. */
enum backlog_item {
    BACKLOG_SECONDS,        /* of the work that no process has yet, where it is estimated */
    BACKLOG_UNTIMED_CASES,  /* the rest of that work */
    BACKLOG_SERIAL_SECONDS, /* of the batches that need a GPU to themselves */
    BACKLOG_LISTED,         /* programs */
    BACKLOG_UNLISTED,
    BACKLOG_UNKNOWN, /* of those, the ones without an estimate */
    BACKLOG_CHEAP,   /* programs that were seen to start cheaply, less those that were not */
    BACKLOG_SELECTED,
    BACKLOG_FINISHED,
    BACKLOG_SEEN_SECONDS, /* as in struct timing */
    BACKLOG_SEEN_CASES,
    BACKLOG_ITEMS,
};

struct backlog {
    double of[BACKLOG_ITEMS];
};

/* Only run/lifecycle.c changes it. */
enum program_state {
    PROGRAM_NEW,
    PROGRAM_UNLISTED,
    PROGRAM_LISTING,
    PROGRAM_ACTIVE,
    PROGRAM_DONE,
};

/* What is to be done when no batch is left. */
enum follow_up {
    FOLLOW_UP_NONE,
    FOLLOW_UP_RUN_WHOLE,
    FOLLOW_UP_LIST, /* to find the cases that a whole run did not reach */
};

/* It must not move. */
struct program_run {
    struct arena arena; /* freed when it is done */
    struct run *run;
    struct selection *selection;
    const struct program *program;
    enum split split;
    VEC(struct program_run *) followers; /* that must come after it */
    size_t awaited;                      /* how many programs it has yet to wait for */
    double recalled_seconds;             /* as run/recall.h has them */

    enum program_state state;
    size_t running;
    uint32_t processes;

    struct catalog catalog;          /* the listing's, and whatever else processes told of */
    VEC(struct case_record) records; /* one for each case of the catalog */
    size_t selected;
    size_t finished;
    size_t dropped;
    str_list own_messages; /* of the results that belong to no case */
    bool has_failed;       /* excused or not */
    bool has_passed;
    bool is_red;
    bool is_narrowed;        /* options or shards leave some of its cases out */
    bool was_opaque;         /* as in struct conclusion */
    bool has_written_report; /* the one that its command asks for */

    struct queue queue;
    batch_list batches; /* to start before any from the queue; the last one first */
    struct timing timing;

    /* For run/scheduler.h. */
    struct {
        size_t rank;                /* its place in the schedule, which breaks ties */
        struct backlog counted;     /* its part of the schedule's */
        struct waiting_queue *line; /* in which it waits, or NULL */
        bool has_left;              /* it is done, and its followers know */
    } schedule;

    /* For run/resume.h. */
    struct {
        size_t deaths;
        enum follow_up follow_up;
        bool is_unstable;
        bool has_run_whole;
        bool has_sought_skip;
        bool has_timed_out;      /* by a limit for the whole process */
        const char *lost_prefix; /* of the names of cases that another process would lose too */
        const char *lost_reason;
        struct outcome
            unplaced_death; /* that halving has yet to pin on a case, if it has a message */
    } resume;

    /* For run/arrangement.h. */
    struct {
        VEC(struct suspect *) suspects;
        size_t open;          /* of those, the ones that have no result */
        size_t *predecessors; /* how many selected cases come before each; NULL until needed */
        batch_list traces;    /* that wait for their turn */
    } arrangement;

    /* For run/recovery.h. */
    struct {
        batch_list pending_checks;
        double useful_seconds;
        double wasted_seconds;
        size_t fruitless_rechecks;
    } recovery;
};

void program_run_init(struct program_run *self, struct run *run, struct selection *selection);

bool program_run_is_listed(const struct program_run *self);

/* Gives the catalog's new cases their records. */
void program_run_add_records(struct program_run *self);

/* Adds a selected case, and returns its position. */
size_t program_run_add_case(struct program_run *self, struct test_case test_case);

/* Takes a case out of the selection, since another result stands for it. */
void program_run_forget_case(struct program_run *self, size_t index);

/* Adds a batch, with a copy of its cases and at least the GPU memory that they need. */
void program_run_add_batch(struct program_run *self, struct batch batch);

/* Adds a failure to `attempts`, which may be NULL, and returns them. */
struct failed_attempts *program_run_add_attempt(struct program_run *self,
                                                struct failed_attempts *attempts,
                                                const struct outcome *failure,
                                                const struct origin *origin);

/* Holds a failure back, so that the case can be tried again. */
void program_run_hold_failure(struct program_run *self, size_t index, const struct outcome *failure,
                              const struct origin *origin);

/* Emits the case's result. A pass after held failures is flaky. A provisional outcome leaves the
 * case as it is. `origin` is NULL if it did not run. */
void program_run_report_case(struct program_run *self, size_t index, const struct outcome *outcome,
                             const struct origin *origin);

void program_run_report_disabled(struct program_run *self, size_t index);

/* Emits the case's last held failure. */
void program_run_report_failure(struct program_run *self, size_t index);

/* The same if it has one, and else says that it did not run. */
void program_run_give_up_case(struct program_run *self, size_t index, const char *reason);

/* Emits a result that belongs to no case, after `attempts`, which may be NULL. The same message is
 * reported once. `is_whole` says that the result stands for all the program. */
void program_run_report_own(struct program_run *self, const struct outcome *outcome,
                            const struct origin *origin, const struct failed_attempts *attempts,
                            bool is_whole);

/* Says that cases which are not known by name did not run. */
void program_run_give_up_rest(struct program_run *self, const char *message);

/* Gives results to what waits for a batch that will not run. */
void program_run_drop_batch(struct program_run *self, const struct batch *batch,
                            const char *reason);

#endif
