/* A run's `results` attribute: the cases in the report files that its command writes. */
#ifndef RTEST_RUN_RESULTS_H
#define RTEST_RUN_RESULTS_H

#include "base/map.h"
#include "run/foreground.h"

/* The files that match before the command starts, and when each last changed. */
struct map results_survey(const struct turn *turn);

/* Reports the cases of the files that changed since the survey. Returns whether that says all there
 * is to say of the process; if not, its ending needs a result of its own. */
bool results_collect(struct turn *turn, const struct map *survey, const struct foreground *process);

#endif
