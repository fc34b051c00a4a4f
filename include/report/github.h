/* What GitHub Actions shows of a report without being asked: annotations and the step summary. */
#ifndef RTEST_REPORT_GITHUB_H
#define RTEST_REPORT_GITHUB_H

#include "report/report.h"
#include "report/screen.h"

bool github_is_present(void);

/* Folds what follows in the log, until github_end_group. Both do nothing outside GitHub Actions. */
void github_start_group(struct screen *screen, const char *title);
void github_end_group(struct screen *screen);

void github_publish(struct screen *screen, const struct report *report);

#endif
