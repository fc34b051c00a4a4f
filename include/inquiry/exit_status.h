/* Makes sure that excused failures hide no failure at exit.
 *
 * A process with a failed case exits with a failing status, so a leak that has the same status does
 * not show. Its other cases therefore run again without the failed ones. That process is a check,
 * and any failure in it needs an excuse as any other does. */
#ifndef RTEST_INQUIRY_EXIT_STATUS_H
#define RTEST_INQUIRY_EXIT_STATUS_H

#include "inquiry/state.h"

/* Notes which cases a process vouches for, or that it needs a check. It keeps the trial only if
 * that is not clean. */
void exit_status_take(struct inquiry *self, const struct trial *trial);

/* Asks for the checks that are due, once all failures are excused. */
void exit_status_check(struct inquiry *self);

/* Why something is left unchecked after all, or NULL. */
const char *exit_status_doubt(const struct inquiry *self);

#endif
