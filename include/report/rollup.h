/* The collapsible roll-up of a CI matrix, in the form of NVIDIA CCCL's. */
#ifndef RTEST_REPORT_ROLLUP_H
#define RTEST_REPORT_ROLLUP_H

#include "report/matrix.h"

/* What to leave out, where room is short. Each level includes those before it. */
enum brevity {
    BREVITY_NONE,
    BREVITY_GREEN_PROJECTS,
    BREVITY_GREEN_AXES,
    BREVITY_GREEN_VALUES,
    BREVITY_ALL_GREEN, /* also the lines of green projects, and the tables */
    BREVITY_ALL_AXES,
    BREVITY_PROJECTS,
};

void rollup_write(struct buffer *out, const struct report *report, const struct matrix *matrix,
                  enum brevity brevity);

/* The square for all, some or none passing. */
const char *rollup_mark(const struct matrix_totals *totals);

#endif
