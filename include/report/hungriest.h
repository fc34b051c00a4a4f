/* The cases that took the most GPU memory. */
#ifndef RTEST_REPORT_HUNGRIEST_H
#define RTEST_REPORT_HUNGRIEST_H

#include "report/report.h"

#define HUNGRIEST_TITLE "Most GPU memory"

typedef VEC(const struct result *) result_refs;

/* A few, the hungriest first and each test once. Those that took little more than a context are
 * left out. */
result_refs hungriest_find(struct arena *arena, const struct report *report);

/* Such as "45.5 GiB". */
const char *hungriest_amount(struct arena *arena, const struct result *result);

#endif
