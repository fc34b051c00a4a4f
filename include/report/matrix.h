/* The jobs of a report by project, axis and value, ranked as NVIDIA CCCL's roll-up ranks them. */
#ifndef RTEST_REPORT_MATRIX_H
#define RTEST_REPORT_MATRIX_H

#include "report/report.h"

struct matrix_totals {
    size_t jobs;
    size_t passed;
    size_t failed;
    size_t incomplete;
    size_t empty;
    size_t missing;
    double seconds;
    double longest;
    struct cache_counts cache;
};

struct matrix_value {
    const char *name;
    struct matrix_totals totals;
};

struct matrix_axis {
    const char *name;
    VEC(struct matrix_value) values;
    struct matrix_totals totals;
    const char *suspect; /* the only one of several values that has failures, or NULL */
    int rank;
};

struct matrix_project {
    const char *name; /* "" for jobs without the tag */
    struct matrix_totals totals;
    VEC(struct matrix_axis) axes;
};

struct matrix {
    struct matrix_totals totals;
    VEC(struct matrix_project) projects;
};

struct matrix matrix_build(struct arena *arena, const struct report *report);

/* Adds a job for each tag object of `expected` that no job of the report has all the tags of. */
bool matrix_add_missing(struct arena *arena, struct report *report, const cJSON *expected,
                        struct error *err);

#endif
