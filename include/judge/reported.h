/* The part of the judge that decides whose a sanitizer's report is. */
#ifndef RTEST_JUDGE_REPORTED_H
#define RTEST_JUDGE_REPORTED_H

#include "judge/evidence.h"

/* Fails each case during which a report came, and the program for a report in a log. If the
 * process died, the last of `outcomes` must be the one that says so. */
void reported_fail_cases(struct arena *arena, const struct evidence *evidence,
                         outcome_list *outcomes);

/* Fails the one outcome that stands for a whole process, if there was any report. */
void reported_fail_whole(struct arena *arena, const struct evidence *evidence,
                         struct outcome *whole);

/* A printed report that belongs to no case, or NULL. */
const struct sanitizer_report *reported_outside_cases(const struct evidence *evidence);

#endif
