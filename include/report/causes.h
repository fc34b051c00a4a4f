/* A report's failures, grouped by what seems to have caused them. */
#ifndef RTEST_REPORT_CAUSES_H
#define RTEST_REPORT_CAUSES_H

#include "report/report.h"

struct failing_test {
    const char *title;
    const char *type_param; /* or NULL */
    index_list jobs;        /* positions in the report */
};

struct cause {
    const struct result *example;
    VEC(struct failing_test *) tests;
    bool *in_job;
    size_t results;
    size_t order;
    bool is_new;         /* not all of its results failed in the baseline too */
    const char *pattern; /* the tags of exactly its jobs, or NULL */
};

typedef VEC(struct cause *) cause_list;

/* Equal for failures whose status, location and message agree, numbers and their own names aside.
 * Without a location, the last lines of their output must agree too. */
const char *cause_signature(struct arena *arena, const struct result *result);

/* New causes come first, and then the most frequent. */
cause_list causes_find(struct arena *arena, const struct report *report);

#endif
