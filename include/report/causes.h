/* A report's failures, grouped by what seems to have caused them. */
#ifndef RTEST_REPORT_CAUSES_H
#define RTEST_REPORT_CAUSES_H

#include "report/report.h"

struct failing_test {
    const char *title;
    index_list jobs; /* positions in the report */
};

struct cause {
    const struct result *example;
    VEC(struct failing_test *) tests;
    bool *in_job;
    size_t results;
    size_t order;
    const char *pattern; /* the tags of exactly its jobs, or NULL */
};

typedef VEC(struct cause *) cause_list;

/* Failures share a cause if their status, location and message agree, numbers aside. The most
 * frequent comes first. */
cause_list causes_find(struct arena *arena, const struct report *report);

#endif
