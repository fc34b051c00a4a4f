/* A pull request's comment: what broke and where, then the roll-up. It fits GitHub's limit. */
#ifndef RTEST_REPORT_MARKDOWN_REPORT_H
#define RTEST_REPORT_MARKDOWN_REPORT_H

#include "report/report.h"

void markdown_report_write(struct writer *out, const struct report *report);

#endif
