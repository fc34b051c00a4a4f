/* A program while it is being run: its cases, and what has become of each. */
#ifndef RTEST_RUN_UNIT_H
#define RTEST_RUN_UNIT_H

#include "run/timing.h"
#include "run/turn.h"

#define LOST_SUITE_REASON "not run, because its suite's set-up never ended"
#define UNSTABLE_ADVICE                                                                            \
    "its cases differ from one process to the next, or it overrides its filter; "                  \
    "if it draws them at random, fix its seed"

enum case_state {
    CASE_UNWANTED,
    CASE_WAITING, /* in the queue */
    CASE_CLAIMED, /* by a group, which is running or about to */
    CASE_DONE,
};

/* Where and when an attempt ran. */
struct venue {
    const char *log;
    const char *device;
    double started; /* by clock_now */
    uint16_t worker;
};

/* The failed attempts of a case that has no result yet. */
struct trouble {
    attempt_list earlier;
    struct outcome last;
    struct venue venue;
    const char *culprit; /* set while it is taken for a victim */
    size_t retries;
};

struct case_record {
    uint8_t state;    /* enum case_state */
    bool has_failed;  /* its result is a failure */
    float estimate;   /* seconds by history; negative if unknown */
    uint32_t owner;   /* the last batch that was asked to run it */
    uint32_t seen_by; /* the last batch that told of it, and in which round */
    uint32_t seen_in;
    uint32_t failed_in; /* the last batch in which it failed, and how far into that */
    float failed_at;
    struct trouble *trouble;
};

enum group_kind {
    GROUP_FRESH,
    GROUP_BLIND,   /* whatever the program's own filter selects, with no listing to go by */
    GROUP_RECHECK, /* cases that failed after another one, in a fresh process */
    GROUP_PROBE,   /* one of those, to see if rechecking the others is worth it */
    GROUP_RETRY,
};

/* The cases of one process. */
struct group {
    enum group_kind kind;
    index_list cases;
    index_list held_back; /* by a probe */
};

enum unit_state {
    UNIT_NEW,
    UNIT_UNLISTED,
    UNIT_LISTING,
    UNIT_READY,
    UNIT_DONE,
};

struct unit {
    struct arena *arena; /* freed when it is done */
    struct turn *turn;
    const struct program *program;
    enum split split;
    bool as_written;
    bool is_needed;  /* as a fixture */
    bool is_awaited; /* another unit must come after it */
    enum unit_state state;
    size_t running;
    bool failed;

    struct catalog catalog;
    VEC(struct case_record) records; /* one for each case of the catalog */
    size_t selected;
    size_t finished;
    size_t outside;
    str_list outside_messages;
    VEC(struct group) groups; /* to start before any from the queue */

    index_list queue; /* the next case is last */
    size_t waiting;
    size_t waiting_unknown; /* of those, the ones without an estimate */
    double waiting_seconds; /* and the estimates of the others */

    struct pace pace;
    bool is_unstable; /* its cases differ from one process to the next */
    bool ran_blind;
    const char *lost_suite; /* whose set-up ended the blind process */
    const char *own_report; /* of its one process, if that ran as written to its end */

    struct outcome unplaced_death; /* that halving has yet to pin on a case, if it has a message */

    /* For run/recovery.h. */
    double useful_seconds;
    double wasted_seconds;
    size_t hunches;

    size_t tries; /* for run/whole.h */
};

void unit_init(struct unit *unit, struct turn *turn, const struct program *program);

/* Decides about the catalog's cases, reports the disabled ones and queues those that run. */
void unit_select(struct unit *unit);

/* Adds a case that a process ran although no listing had it. */
size_t unit_add_case(struct unit *unit, const struct outcome *outcome);

/* Merges a listing into the cases that a blind process has finished, and queues the rest. */
void unit_resume(struct unit *unit, struct catalog *listing);

/* Emits the case's result, with the failed attempts before it. A provisional outcome leaves the
 * case as it is. */
void unit_report_case(struct unit *unit, size_t index, const struct outcome *outcome,
                      const struct venue *venue);
/* Puts the case in trouble, without a result. Returns whether it has failed differently before. */
bool unit_remember_failure(struct unit *unit, size_t index, const struct outcome *outcome,
                           const struct venue *venue);
/* Emits the last failure of a case in trouble. */
void unit_report_trouble(struct unit *unit, size_t index);
/* The same if it is in trouble, and else says that it did not run. */
void unit_give_up_case(struct unit *unit, size_t index, const char *reason);

/* A result that belongs to no case. The same message is reported once. */
void unit_report_outside(struct unit *unit, const struct outcome *outcome,
                         const struct venue *venue);

/* Gives an unlisted unit its results without running it. */
void unit_settle(struct unit *unit, enum status status, const char *message);

/* Reports whatever has no result as not run, for `reason`, and frees the unit's memory. */
void unit_finish(struct unit *unit, const char *reason);

#endif
