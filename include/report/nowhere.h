/* The cases of a matrix that ran nowhere: every job that knows them skipped or excluded them. */
#ifndef RTEST_REPORT_NOWHERE_H
#define RTEST_REPORT_NOWHERE_H

#include "report/report.h"

/* Why one job did not run a case. */
struct omission {
    const char *reason;
    uint32_t job;     /* its position in the report */
    bool is_excluded; /* or else skipped */
};

struct unrun_case {
    const char *program;
    const char *name; /* equals `program` for a program or a run whose cases no job knows */
    str_list skipped; /* the reasons, sorted */
    str_list excluded;
    VEC(struct omission) omissions; /* in the order of the jobs */
};

typedef VEC(const struct unrun_case *) unrun_list;

/* Cases with the same reasons. */
struct unrun_group {
    const char *reasons; /* as people read them */
    unrun_list cases;
};

struct nowhere {
    unrun_list cases;
    VEC(struct unrun_group) groups; /* the largest first */
    const char *caveat;             /* why the list may be too long or too short, or NULL */
};

/* Empty for a report of one job. */
struct nowhere nowhere_find(struct arena *arena, const struct report *report);

/* As result_title. */
const char *nowhere_title(struct arena *arena, const struct unrun_case *unrun);

#endif
