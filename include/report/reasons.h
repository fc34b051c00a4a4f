/* The results that neither passed nor failed, counted by their reasons. */
#ifndef RTEST_REPORT_REASONS_H
#define RTEST_REPORT_REASONS_H

#include "report/report.h"
#include "report/tally.h"

enum {
    REASON_KINDS = 12
};

/* A row's `first` is a result to show as an example, or NULL. Sorted. */
struct reasons {
    const char *title;
    struct tally tally;
    bool is_routine; /* the tests or the testset ask for it, so it is the same in every run */
};

/* Returns REASON_KINDS of them, some possibly empty. */
struct reasons *reasons_count(struct arena *arena, const struct report *report);

/* Adds "excluded": how many cases the job excluded for each reason. */
void reasons_add_exclusions(struct arena *arena, cJSON *object, const struct job *job);

#endif
