/* The closing summary. What needs action comes last, where the last screen of a log shows it. */
#ifndef RTEST_REPORT_SUMMARY_H
#define RTEST_REPORT_SUMMARY_H

#include "report/report.h"
#include "report/screen.h"

struct summary_style {
    bool is_verbose;             /* it lists every reason, and the details of each note */
    const char *verbose_command; /* that prints it so, or NULL if -v does */
    const char *diagnosis;       /* the command that examines its failures, or NULL */
    str_list warnings_in_sight;  /* it does not repeat these */
};

void summary_print(struct screen *screen, const struct report *report,
                   const struct summary_style *style);

#endif
