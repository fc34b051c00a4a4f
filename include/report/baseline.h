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
    CHANGE_KIND_COUNT,
};

struct change {
    const struct job *job;       /* of the report; of the baseline if the whole job vanished */
    const struct result *now;    /* NULL if it vanished */
    const struct result *before; /* NULL if the baseline lacks it */
};

typedef VEC(struct change) change_list;

struct baseline {
    change_list changes[CHANGE_KIND_COUNT];
};

/* Jobs are compared with the earlier ones that have their tags, or with all if those have the same.
 * Both reports must be up to date and outlive the result, and `earlier` must have a job. */
struct baseline *baseline_compare(struct arena *arena, const struct report *report,
                                  const struct report *earlier);

bool baseline_is_much_slower(double before, double now);

/* "new_failures", and "New failures". */
const char *change_kind_key(enum change_kind kind);
const char *change_kind_title(enum change_kind kind);

/* The case's title, with its job and its times where they matter. */
const char *change_describe(struct arena *arena, const struct report *report, enum change_kind kind,
                            const struct change *change);

#endif
