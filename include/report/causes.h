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

/* The key of a failure's cause. For a crash, a hang or a sanitizer's report whose place in the
 * project's code is known, it is the status and that place. For any other failure it is the status,
 * location and message, without numbers and the result's own names. Where that has no location, the
 * last line of the output counts too. */
const char *cause_signature(struct arena *arena, const struct result *result);
/* Whether the key is of the first kind. */
bool cause_is_a_place(struct arena *arena, const struct result *result);

/* New causes come first, and then the most frequent. */
cause_list causes_find(struct arena *arena, const struct report *report);

/* The same for the cases that were running when their job was stopped, if it is known where. */
cause_list causes_find_stopped(struct arena *arena, const struct report *report);
#define STOPPED_TITLE "Running when the job was stopped"

/* The job of its example. */
const struct job *cause_first_job(const struct report *report, const struct cause *cause);

#endif
