/* What to do about the cases that failed in a process: report them, or try them again.
 *
 * One illegal memory access fails every later case of its process. So only a process's first
 * failure is believed at once, and the others are rechecked in a fresh process. That goes on only
 * while it clears cases; a suite that is really broken is run twice, plus one case. */
#ifndef RTEST_RUN_RECOVERY_H
#define RTEST_RUN_RECOVERY_H

#include "run/unit.h"

struct failure {
    size_t index;
    struct outcome outcome;
    struct venue venue;
};

typedef VEC(struct failure) failure_list;

struct aftermath {
    const struct group *group;
    failure_list failures;
    size_t cleared;       /* cases that had failed before and now did not */
    index_list unreached; /* to run in another process */
    double seconds;       /* of the whole process */
};

void recovery_review(struct unit *unit, struct aftermath *aftermath);

#endif
