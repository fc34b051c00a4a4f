/* The results that neither passed nor failed, counted by their reasons. */
#ifndef RTEST_REPORT_REASONS_H
#define RTEST_REPORT_REASONS_H

#include "report/report.h"
#include "report/tally.h"

enum {
    REASON_KINDS = 9
};

/* A row's `first` is a result to show as an example, or NULL. Sorted. */
struct reasons {
    const char *title;
    struct tally tally;
};

/* Returns REASON_KINDS of them, some possibly empty. */
struct reasons *reasons_count(struct arena *arena, const struct report *report);

#endif
