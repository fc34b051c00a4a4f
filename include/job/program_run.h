/* One program of a run, with the part that each stage has of it. This carries out the steps of its
 * inquiry: it reports the findings, and hands the experiments to the schedule. */
#ifndef RTEST_JOB_PROGRAM_RUN_H
#define RTEST_JOB_PROGRAM_RUN_H

#include "result/ledger.h"
#include "schedule/workload.h"

#define UNSTABLE_ADVICE "its cases change or ignore the filter; if they are random, fix the seed"

/* What a process that ran whole has left to do, since its remaining cases are not known by name. */
enum remainder {
    REMAINDER_NONE,
    REMAINDER_POSSIBLE, /* it died, and the inquiry has yet to say what becomes of them */
    REMAINDER_TO_LIST,
    REMAINDER_IF_ANY, /* the same, but it may have none, so a listing that fails is no fault */
    REMAINDER_ALL,    /* the program's batches proved useless, so it has to run whole */
};

/* A process that has passed, and that could try a GPU for another program. */
struct witness {
    struct experiment asked;
    size_t gpu; /* on which it passed */
    double seconds;
    bool exists;
};

/* It must not move. */
struct program_run {
    struct workload workload; /* first, so that the schedule's pointer leads here */
    struct roster roster;
    struct ledger ledger;
    struct policy policy;
    struct inquiry *inquiry; /* NULL until it begins */

    VEC(struct program_run *) followers; /* that must come after it */
    size_t awaited;                      /* how many programs it has yet to wait for */
    bool has_queued_up;                  /* to begin in its turn */
    bool has_left;                       /* it is done, and its followers know */

    size_t last_case;        /* 1 + the position of the last that was selected, or 0 */
    struct map last_of_test; /* the same for each discovered test of several cases */
    size_t experiments;      /* that wait for a worker, or run */
    size_t suspicions;       /* those of its running processes */
    size_t open_failures;    /* as the scheduler has counted them */
    struct map announced;    /* the purposes of experiments that the user has been told of */
    bool is_narrowed;        /* options or shards leave some of its cases out */
    bool was_opaque;         /* as in struct conclusion */
    bool is_unstable;        /* it does not run the cases that it is asked for */
    bool overrides_filter;   /* one reason for that, for the notes */
    bool changes_cases;      /* the other: it may have other cases in each process */
    bool has_started;        /* a process for its cases, and not just a listing */
    bool has_run_whole;
    bool has_reused;          /* some of its listed cases have an earlier pass */
    index_list disabled;      /* the cases that have been reported as such */
    index_list held_back;     /* all its cases, while job/failures_first.h tries some of them */
    struct trial *held;       /* by unlisted_hold, or NULL */
    bool may_have_refused;    /* rtest's options, in that process */
    bool is_borrower;         /* job/lending.h has it in its list */
    bool clashes_with_itself; /* its own cases were among the neighbours of a failure */

    /* For job/lending.h. */
    struct witness witness;
    struct program_run *lent_to;       /* while that runs, or NULL */
    struct trial *borrowing;           /* its own experiment that needs a witness, or NULL */
    struct program_run *lender;        /* whose witness it is using, or NULL */
    VEC(struct program_run *) lenders; /* all that it has used, by the `lender` of an experiment */

    enum remainder remainder;
    bool has_remainder_begun; /* otherwise nothing of it ran, and one result says so */
    const char *unrun_reason; /* why the remainder is only to be named, or NULL */
    const char *lost_prefix;  /* of the names of cases that another process would lose too */
    const char *lost_reason;
};

typedef VEC(struct program_run) program_run_list;

static inline struct program_run *program_run_of(struct workload *workload)
{
    return (struct program_run *)workload;
}

void program_run_init(struct program_run *self, struct run *run, struct selection *selection);

/* Makes its inquiry. Call it before any of the following. */
void program_run_begin(struct program_run *self);

/* Adds a case of the catalog to those that are to run, unless it is among them. */
void program_run_select(struct program_run *self, size_t index);

/* Gives a selected case a result without running it. */
void program_run_settle(struct program_run *self, size_t index, const struct outcome *outcome);
void program_run_settle_disabled(struct program_run *self, size_t index);

/* Says that cases which are not known by name did not run. */
void program_run_give_up_rest(struct program_run *self, const char *message);

void program_run_report(struct program_run *self, struct finding finding);

/* Takes the inquiry's steps as far as it has any. Returns whether it is done. */
bool program_run_follow(struct program_run *self);

#endif
