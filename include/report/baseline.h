/* How a report differs from an earlier one. */
#ifndef RTEST_REPORT_BASELINE_H
#define RTEST_REPORT_BASELINE_H

#include "report/report.h"

enum change_kind {
    CHANGE_NEW_FAILURE,
    CHANGE_OLD_FAILURE,
    CHANGE_FIXED,
    CHANGE_VANISHED,
    CHANGE_SLOWER,
    CHANGE_UNCOMPARED_FAILURE, /* in such a job, so neither new nor old */
    CHANGE_UNCOMPARED_JOB,     /* the baseline has no job with its tags; it names no case */
    CHANGE_KIND_COUNT,
};

struct change {
    const struct job *job;       /* of the report; of the baseline if the whole job vanished */
    const struct result *now;    /* NULL if it vanished, and for a whole job */
    const struct result *before; /* NULL if the baseline lacks it */
};

typedef VEC(struct change) change_list;

struct baseline {
    change_list changes[CHANGE_KIND_COUNT];
    const struct job *shared; /* the baseline's one job, if it stands in for jobs with other tags */
};

/* Jobs are compared with the earlier ones that have their tags, or with all if those have the same.
 * Both reports must be up to date and outlive the result, and `earlier` must have a job. */
struct baseline *baseline_compare(struct arena *arena, const struct report *report,
                                  const struct report *earlier);

bool baseline_is_much_slower(double before, double now);

/* Whether the job had nothing to be compared with. False if `baseline` is NULL. */
bool baseline_lacks(const struct baseline *baseline, const struct job *job);

/* "new_failures", and "New failures". */
const char *change_kind_key(enum change_kind kind);
const char *change_kind_title(enum change_kind kind);

/* The case's title, with its job and its times where they matter; or the job's name. */
const char *change_describe(struct arena *arena, const struct report *report, enum change_kind kind,
                            const struct change *change);

#endif
