/* The scheduler's view of one program: the work that is left, and what it is expected to take. */
#ifndef RTEST_SCHEDULE_WORKLOAD_H
#define RTEST_SCHEDULE_WORKLOAD_H

#include "inquiry/trial.h"
#include "plan/roster.h"
#include "schedule/timing.h"

/* Cases of one program that are to run in one process. */
struct batch {
    struct experiment asked;
    struct trial *trial; /* the inquiry's, or NULL for a first run */
    double gpu_memory;   /* as in struct demand */
    bool is_untimed;     /* its times say nothing of the program's other cases */
};

struct case_load {
    float estimate; /* seconds by history; negative if unknown */
    bool is_queued;
    bool needs_own_gpu;
    bool was_contended; /* as in struct case_history */
};

/* The cases that no batch has yet. Only schedule/queue.c changes it. */
struct queue {
    index_list order; /* the next case is last */
    size_t count;
    size_t unestimated;
    double seconds;    /* the estimates of the others */
    double gpu_memory; /* the most that any of them needs */
    size_t deaths;     /* how often cases came back from a process that died */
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
    BACKLOG_STARTED,         /* programs that have had a process for their cases */
    BACKLOG_DONE,            /* of those */
    BACKLOG_LISTINGS,        /* programs whose listing was timed */
    BACKLOG_LISTING_SECONDS, /* of one process of each */
    BACKLOG_ITEMS,
};

struct backlog {
    double of[BACKLOG_ITEMS];
};

enum program_stage {
    PROGRAM_NEW,
    PROGRAM_UNLISTED,
    PROGRAM_LISTING,
    PROGRAM_ACTIVE,
    PROGRAM_DONE,
};

/* It must not move. */
struct workload {
    /* The job keeps these up to date. */
    struct roster *roster;
    enum program_stage stage;
    enum split split;
    bool runs_in_turn;  /* its processes are known to clash, so it has one at a time */
    bool has_followers; /* other programs wait for it */
    size_t finished;    /* cases */
    size_t running;     /* processes */
    size_t rank;        /* its place in the schedule, which breaks ties */

    VEC(struct case_load)
    cases; /* by position in the catalog, up to the last that a batch can have */
    struct queue queue;
    VEC(struct batch) batches; /* to start before any from the queue; the last one first */
    size_t first_runs;         /* that are among those, or running */
    bool is_reserved;          /* a process runs that no other of the program may join */
    struct timing timing;
    double recalled_seconds;    /* what all of the program took before, or 0 */
    size_t recalled_cases;      /* how many it had then, if it runs without a listing; else 0 */
    struct backlog counted;     /* its part of the schedule's */
    struct waiting_queue *line; /* in which it waits, or NULL */
};

/* Gives the catalog's new cases their loads. */
static inline void workload_catch_up(struct workload *self)
{
    while (self->cases.count < self->roster->catalog.cases.count)
        VEC_PUSH(&self->roster->arena, &self->cases, (struct case_load){.estimate = -1});
}

#endif
