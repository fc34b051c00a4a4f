/* The report for scripts. Fields may be added to it, but never renamed. */
#ifndef RTEST_REPORT_JSON_REPORT_H
#define RTEST_REPORT_JSON_REPORT_H

#include "report/report.h"

void json_report_write(struct writer *out, const struct report *report);

#endif
