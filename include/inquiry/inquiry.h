/* The inquiry: the one place that decides what a program's failures mean, and what to run next.
 *
 * It is told what each process showed, and answers with steps: results to report, cases that still
 * have to run, and experiments. It starts nothing, prints nothing and reads no clock, so
 * tests/unit/simulator.c can play whole programs against it. It keeps three promises:
 *
 * - Every case that it is given gets a result.
 * - Every failure in a process that counts stands, unless a row of inquiry/causes.c excuses it.
 * - A failed case makes its process exit with a failing status, which could hide a leak. So a
 *   program is green only when each case that passed has been in a process with no failure. */
#ifndef RTEST_INQUIRY_INQUIRY_H
#define RTEST_INQUIRY_INQUIRY_H

#include "inquiry/budget.h"

/* How rtest's processes differ from those that the command would have started. */
enum arrangement {
    ARRANGEMENT_UNKNOWN, /* there is no order to compare with, as under --shuffle */
    ARRANGEMENT_KEPT,    /* they differ only where one is resumed after a crash */
    ARRANGEMENT_SPLIT,   /* the command's one process is cut into batches */
    ARRANGEMENT_JOINED,  /* several of the command's processes share one */
};

struct policy {
    size_t retries; /* of a failure outside the cases */
    enum arrangement arrangement;
    bool keeps_together;  /* its verdict is about a whole process, so that is what runs again */
    bool can_run_nothing; /* a process can be asked for no case at all */
    bool seeks_victims;   /* also when a failure stands, so that only the report can gain */
    bool seeks_stacks;    /* of a crash that stands */
    bool resumes;         /* after a crash that stands */
    bool resumes_late;    /* and after the time that its command allows it */
    bool may_borrow;      /* a case of another program, to try a GPU with */
    bool is_urgent;       /* the job may stop at a failure that stands */
};

/* What the testset and the options say of one case. */
struct case_policy {
    uint16_t retries;
    bool is_declared : 1; /* a <known-failure> names it, */
    bool may_pass : 1;    /* and that is intermittent */
};

/* A failed try at a case. */
struct failed_try {
    const struct outcome *outcome;
    const struct origin *origin;
};

/* What is to be reported of a case, or of the program. It replaces any earlier one of the same. */
struct finding {
    size_t index;    /* CATALOG_NONE for the program, */
    const char *key; /* which has one result for each key, and NULL for one that stands for all */
    const struct outcome *outcome;
    const struct origin *origin; /* NULL if it did not run */
    VEC(struct failed_try) earlier;
    enum flaky_cause cause; /* why those are excused, or CAUSE_NONE */
    size_t bad_gpu;         /* its number, where that is the cause */
    size_t culprit;         /* CATALOG_NONE unless one has been shown */
    const char *without;    /* as in struct experiment */
    bool went_away;         /* it passed in the command's own order, and did not fail again */
    bool was_traced_alone;  /* as in struct suspect */
    bool lacked_memory;
    bool is_provisional; /* it is still being examined */
    bool is_first;       /* the case has had no result yet */
};

enum inquiry_action {
    INQUIRY_WAIT, /* for a process to end */
    INQUIRY_REPORT,
    INQUIRY_RESUME,
    INQUIRY_RUN,
    INQUIRY_DONE,
};

struct inquiry_step {
    enum inquiry_action action;
    struct finding finding;

    /* To resume: the cases that a process did not reach. Without any, it ran whole and they are
     * unknown; then `reason` is NULL, or says why they are only to be named and not run. */
    index_list cases;
    const char *reason;

    struct trial *trial; /* to run: its `asked` says what */
};

/* What an inquiry that is done leaves to be said of the whole program. */
struct inquiry_summary {
    const char *unchecked; /* why an excused failure may hide one at exit, or NULL */
    size_t unexamined;     /* failures that stand for lack of time */
    bool lacks_stacks;     /* of a crash that did not come again, or had no time to */
    bool has_clashed;      /* contention was shown */
};

/* It borrows the policy, which may change, the budget and the GPUs, which it may retire. */
struct inquiry *inquiry_create(struct arena *arena, const struct policy *policy,
                               struct budget *budget, struct gpu_health *gpus);

/* Adds a case that is to run. `previous` is the case that the command would run just before it in
 * the same process, or CATALOG_NONE. `name` must outlive the inquiry. Returns false if it has been
 * added before. */
bool inquiry_add_case(struct inquiry *self, size_t index, const char *name, size_t previous,
                      struct case_policy policy);

/* Whether the case has been added, and has neither a result nor a failure. */
bool inquiry_awaits(const struct inquiry *self, size_t index);

/* Takes such a case out again, since another result stands for it. */
void inquiry_forget_case(struct inquiry *self, size_t index);

/* For a pass or a skip in a first run that is still going. Returns whether it may be reported now.
 * Its sighting is still needed afterwards, without the outcome. */
bool inquiry_take_early(struct inquiry *self, size_t index, enum status status);

/* For a case that has passed in a clean process of an earlier job, and so has its result. */
void inquiry_take_earlier_pass(struct inquiry *self, size_t index);

/* Whether a process's first failure will stand, as far as can be told while its process runs.
 * `so_far` has the process's sightings, of which that failure is the last. */
bool inquiry_will_stand(struct inquiry *self, const struct trial *so_far);

/* Tells what a process showed. `trial` is that of a step, or NULL for a first run. `seen` must last
 * until inquiry_next has no more to report. */
void inquiry_observe(struct inquiry *self, struct trial *trial, struct trial *seen);

/* Call it just before an experiment would start. If it returns false, the budget has refused it.
 * The caller sets the `estimate` of one that is borrowed. */
bool inquiry_admit(struct inquiry *self, struct trial *trial);

/* `has_first_runs` says whether any first run is going or waiting. An experiment is only given out
 * if the caller `has_room` for it. */
struct inquiry_step inquiry_next(struct inquiry *self, bool has_first_runs, bool has_room);

/* At most so many failures are open that may well stand, which a lack of memory seldom does. */
size_t inquiry_open_failures(const struct inquiry *self);

/* No process will end or start any more. The remaining steps give every case its result. */
void inquiry_stop(struct inquiry *self, const char *reason);

struct inquiry_summary inquiry_summarise(const struct inquiry *self);

#endif
