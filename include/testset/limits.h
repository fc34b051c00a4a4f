/* The one place that decides how long a case may take and how often it is tried. It combines the
 * options, the testset's <limits> and --timeout-factor. */
#ifndef RTEST_TESTSET_LIMITS_H
#define RTEST_TESTSET_LIMITS_H

#include "testset/rule_index.h"

/* What a run's limits are decided from. */
struct limiter {
    struct rule_index entries; /* the <limits> that hold for the run */
    struct limits options;
    double factor;
};

/* Each limit is that of the last entry which takes the case and sets it, or else the option's. The
 * times have been multiplied by the factor, and `given` says which limits came from an entry.
 *
 * `names` without a case's name ask about the program as a whole, and NULL about the run. */
struct limits limits_of(const struct limiter *limiter, const struct case_names *names);

/* Words for the limits that `given` names, such as "case-timeout 30 s, retries 2". */
const char *limits_describe(struct arena *arena, const struct limits *limits);

#endif
