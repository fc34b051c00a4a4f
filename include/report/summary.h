/* The closing summary. What needs action comes last, where the last screen of a log shows it. */
#ifndef RTEST_REPORT_SUMMARY_H
#define RTEST_REPORT_SUMMARY_H

#include "report/report.h"
#include "report/screen.h"

/* `diagnosis` is the command that examines its failures, or NULL. */
void summary_print(struct screen *screen, const struct report *report, const char *diagnosis);

#endif
