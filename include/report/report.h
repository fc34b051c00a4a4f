/* What the report formats are written from: one job, or the many of a CI matrix. */
#ifndef RTEST_REPORT_REPORT_H
#define RTEST_REPORT_REPORT_H

#include "model/job.h"

struct report {
    job_list jobs;
    VEC(struct notice) notices; /* about the report as a whole, such as an unreadable input */
    tag_list common_tags;       /* that tell no job from another */
    struct summary summary;
    const struct baseline *baseline; /* or NULL */
};

/* Settles the jobs and sums them up. Call it again after any change. */
void report_update(struct report *report);

/* From the first job's start to the last one's end; 0 if they have no times. */
double report_seconds(const struct report *report);

/* The report's notices and those of its jobs. */
typedef VEC(struct notice) notice_list;
notice_list report_notices(struct arena *arena, const struct report *report);

/* What tells the job from the others: its tags, or else its file. "" if it is the only one. */
const char *report_job_name(struct arena *arena, const struct report *report,
                            const struct job *job);

/* "3 passed, 1 failed". */
char *report_counts(struct arena *arena, const struct summary *summary);

/* A status as people read it: "known failure". */
const char *report_status_word(enum status status);

#endif
