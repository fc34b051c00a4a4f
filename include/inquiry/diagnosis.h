/* The inquiry of rtest diagnose, which says what kind of failure one case has.
 *
 * A run only has to know whether to excuse a failure, and has little time for that. This has more,
 * and so it tries each arrangement several times: a failure that comes at random can look like any
 * other kind, and shows by tries that disagree. */
#ifndef RTEST_INQUIRY_DIAGNOSIS_H
#define RTEST_INQUIRY_DIAGNOSIS_H

#include "inquiry/lab.h"

/* The case to examine, which is called the target, and how it ran. */
struct referral {
    size_t index;    /* CATALOG_NONE for a failure outside the cases */
    bool has_failed; /* a case that passed can be examined too */
    bool can_choose; /* otherwise the program only runs whole */
    bool can_run_nothing;
    index_list before; /* the cases that came before it in its process */
    struct ordering ordering;
    /* Cases that it may depend on: first those that the command selects, and then all. */
    index_list listed[2];
    struct ordering listed_ordering;
    size_t neighbours; /* how many cases ran beside it */
    bool has_workers;  /* to try it beside those, or beside itself */
    size_t width;      /* how many tries may run at once */
    double seconds;    /* that all may take */
};

enum diagnosis_kind {
    DIAGNOSIS_ALWAYS,
    DIAGNOSIS_INTERMITTENT,
    DIAGNOSIS_POLLUTED,
    DIAGNOSIS_DEPENDENT,
    DIAGNOSIS_CONTENTION,
    DIAGNOSIS_UNREPRODUCED,
};

struct diagnosis {
    enum diagnosis_kind kind;
    index_list with; /* cases of the program; under contention, positions among the neighbours */
    size_t runs;     /* of the target, in all arrangements; 0 if there is no finding */
    size_t failures;
    const struct trial *shown;   /* in which it is best seen */
    const struct trial *failing; /* the last in which it failed, or NULL */
    double rate;                 /* at which an intermittent failure comes in `shown` */
    bool is_cut_short; /* so `with` may hold more than it needs to, or another kind may be right */
};

/* Reasons as far as the lab's trials are over; if the lab is blocked afterwards, run its
 * experiments and call this again. Each trial must say how the target fared by one sighting in
 * `own`. It has none if its last case ended the process before the target ran. */
struct diagnosis diagnose(struct arena *arena, struct lab *lab, const struct referral *referral);

#endif
