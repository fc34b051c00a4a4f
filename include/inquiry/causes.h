/* The table of the causes for which a failure can be excused. A new cause is a new row. */
#ifndef RTEST_INQUIRY_CAUSES_H
#define RTEST_INQUIRY_CAUSES_H

#include "inquiry/state.h"

/* When a row is tried. */
enum turn {
    /* For all of a process's failures together, as soon as it applies. */
    TURN_AT_ONCE,
    /* For its first failure, and only then for the others, since those may be that one's victims.
     */
    TURN_IN_ORDER,
    /* The same, once the first runs are over, so that one experiment can serve all batches. */
    TURN_LATE,
    /* The same, and for one process at a time. */
    TURN_ALONE,
};

struct cause {
    enum flaky_cause name; /* CAUSE_NONE if the failure turns out to be that of a single case */
    enum turn turn;
    bool (*applies)(const struct hearing *self, const struct failure *failure);

    /* Sets `rerun` and `pass` for each suspect. */
    void (*must_pass)(struct hearing *self);

    /* Sets `has_failed_again` for each suspect, all of which have passed. NULL if none has to. */
    void (*must_fail_again)(struct hearing *self);

    /* Whether the row cannot be tried before there is news. NULL if it always can. */
    bool (*must_wait)(struct hearing *self, bool has_first_runs);
};

/* In the order in which they are tried. */
typedef VEC(const struct cause) cause_table;
extern const cause_table causes;

#endif
