/* Finds the fewest tag values that tell the failed jobs from the others. */
#ifndef RTEST_REPORT_PATTERN_H
#define RTEST_REPORT_PATTERN_H

#include "report/report.h"

/* A sentence such as "Exactly the jobs with cxx_family=MSVC fail", without its full stop. Where
 * none fails, it is about the incomplete jobs, or else the empty ones. NULL if there is nothing to
 * tell. Only a job that passed or failed is evidence against a pattern. */
const char *pattern_describe(struct arena *arena, const struct report *report);

/* "jobs=NVRTC and std=17", with alternatives if need be, for the jobs with chosen[i]. NULL if there
 * is no pattern, or if all are chosen. */
const char *pattern_find(struct arena *arena, const struct report *report, const bool *chosen);

#endif
