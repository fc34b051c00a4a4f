/* What an inquiry knows. Only this folder includes it. */
#ifndef RTEST_INQUIRY_STATE_H
#define RTEST_INQUIRY_STATE_H

#include "inquiry/inquiry.h"
#include "inquiry/lab.h"

enum ruling {
    RULING_OPEN,
    RULING_KNOWN,
    RULING_EXCUSED,
    RULING_STANDS,
    RULING_DROPPED, /* another failure says all that there is to say */
};

/* One sighting that has to be examined: a failure, a pass or a skip for lack of memory, or an
 * unexpected pass. */
struct failure {
    struct suspect *suspect;
    const struct trial *trial;
    const struct sighting *sighting;
    size_t number;   /* it counts up through the inquiry */
    size_t position; /* among the trial's cases; their count if it is outside them */
    bool is_first;   /* the case has no other outcome that its result could rest on */
    enum ruling ruling;
    unsigned tried; /* the rows of the table of causes, one bit each */
    bool went_away; /* as in struct finding */
    bool is_unexamined;

    /* What the last row that was tried has found. */
    enum flaky_cause cause;
    const struct trial *rerun;   /* in which it had to pass, or NULL */
    const struct sighting *pass; /* or NULL */
    const struct failure
        *rests_on; /* the excused failure in the rerun that gave the pass, or NULL */
    bool has_failed_again;
};

typedef VEC(struct failure *) failure_list;

/* A case that has failed, or the program with one message. Each of its failures needs an excuse. */
struct suspect {
    size_t index;
    const char *key; /* as in struct finding */
    failure_list failures;
    size_t open;                    /* how many of those belong to a question that is still open */
    const struct failure *standing; /* or NULL */
    size_t culprit;
    const struct stacks *stacks; /* of its crash, from a rerun; or NULL */
    bool was_traced_alone;       /* although it had crashed after other cases */
    bool is_known;
    bool needs_own_order; /* a proof has asked to see it there */
    bool is_reported;
};

/* The examination of one process that had failures. */
struct question {
    const struct trial *trial;
    failure_list failures; /* in their order */
    size_t first_standing; /* a position, or SIZE_MAX */
    size_t first_known;    /* likewise */
    size_t own_order;      /* how many of its cases ran as the command would have run them */
    bool is_past_first;    /* its first failure has been examined */
    bool has_passed_on;    /* other processes have taken over the cases that it did not reach */

    bool lacks_witness;      /* so it waits for another case to end */
    struct gpu_check *check; /* for inquiry/device.c, or NULL */

    const struct cause *cause; /* the row that is being tried, or NULL */
    failure_list suspects;     /* for which it is */
    trial_list awaited;
};

typedef VEC(struct question *) question_list;

enum case_progress {
    CASE_UNWANTED,
    CASE_AWAITED,
    CASE_SKIPPED,
    CASE_PASSED,
    CASE_ENDED, /* in any other way */
};

struct case_state {
    const char *name;
    struct suspect *suspect; /* or NULL */
    uint32_t previous;       /* 1 + that of inquiry_add_case, or 0 */
    float seconds;           /* the longest that it took */
    uint8_t progress;        /* enum case_progress */
    uint8_t passed_on;       /* the number of the GPU of its last pass */
    uint16_t retries;        /* these three are as in struct case_policy */
    bool is_declared;
    bool may_pass;
    bool has_passed;
    bool is_vouched_for; /* it has been in a process that had no failure */
};

/* A program that is one process, run in its own order up to the case `last`. */
struct own_order_run {
    const struct trial *trial;
    size_t last;
};

struct inquiry {
    struct arena *arena;
    const struct policy *policy;
    struct budget *budget;
    struct gpu_health *gpus;
    struct lab lab;

    VEC(struct case_state) cases;
    size_t selected;
    size_t last_case; /* that was added */
    struct map own_suspects;
    double start_seconds; /* the least that a process took besides its cases; negative at first */

    question_list questions;
    question_list postponed; /* until the first runs are over */
    bool has_news;           /* so a question may be able to go on */
    bool had_first_runs;     /* when it was last asked for a step */

    struct arena step_arena; /* emptied whenever all steps have been given out */
    VEC(struct inquiry_step) steps;
    size_t next_step;

    bool is_red;
    bool has_passed;
    bool has_resumed;
    bool has_failed_case;
    bool has_clean_process;
    bool has_unnamed_passes; /* in a process with a failed case, so nothing can run them again */
    trial_list unchecked;    /* whose exit status says nothing of the cases that passed */
    trial_list checks;
    VEC(struct own_order_run) own_orders;

    const struct question *clashing; /* the one that is being tried for contention, or NULL */
    struct map clashes;              /* the messages of the failures that it was shown for */
    size_t fruitless_clashes;

    const struct question *checking; /* the one whose GPU is being tried, or NULL */
    index_list cleared; /* by GPU: it is not to blame for the failures with a lower number */

    size_t failures;
    size_t unexamined;
    bool lacks_stacks;
};

/* One row of the table being tried on some failures of one process. */
struct hearing {
    struct inquiry *inquiry;
    struct lab *lab;
    struct arena *scratch;
    struct question *question;
    const struct trial *trial; /* the question's */
    failure_list suspects;
};

#endif
