/* Tells how long a growing set of cases will take. Runs follow each other, and the workers of a run
 * start the longest work first. It is pure arithmetic, and errs on the long side. */
#ifndef RTEST_SELECT_TIMETABLE_H
#define RTEST_SELECT_TIMETABLE_H

#include "base/vec.h"

/* What one process has to do, since it cannot be divided: a case, a suite or a program. */
struct stretch {
    double seconds; /* at first, those until its first case can begin */
    bool is_leader; /* it is among the longest, of which each worker starts with one */
};

/* Zeroed but for `workers`, it is empty. */
struct run_time {
    size_t workers;
    double alone;   /* the seconds of work that nothing can run beside */
    double shared;  /* of the other work, if all workers had equal parts of it */
    double longest; /* stretch */
    double last;    /* the longest stretch that is no leader, and so may start last */
    VEC(struct stretch *) leaders;
    double shortest_leader; /* 0 while a worker has none */
};

/* One case in one program. */
struct chore {
    struct run_time *run;
    struct stretch *stretch;
    double seconds;
    double share;   /* of the run's workers, which it keeps busy; 1 for all */
    double *unpaid; /* what starting its program adds to the run; the first chore zeroes it */
};

/* By how much these chores would lengthen the job, at most. Those of one run must stand together,
 * and each must have its own stretch. */
double timetable_cost(const struct chore *chores, size_t count);

/* Adds one, and returns by how much it lengthens the job. */
double timetable_add(struct arena *arena, const struct chore *chore);

#endif
