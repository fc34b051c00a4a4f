/* Makes sure that an excuse covers only what it names.
 *
 * A failed case makes its process exit with a failing status, which could hide a second cause, such
 * as a leak. So where all failures of a process are excused, its other cases run again without
 * them. Cases that failed after a known failure are its victims only if they pass in that check,
 * and then fail again after it. */
#ifndef RTEST_RUN_CHECK_H
#define RTEST_RUN_CHECK_H

#include "run/batch_run.h"

/* The check waits until the program is otherwise done, and is left out if that is red. */
void check_exit_status_later(struct batch_run *self);

/* For a process whose first failure is a known one, and whose later ones are held as suspects. */
void check_victims(struct batch_run *self);

/* Acts on the end of a check or a confirmation. Does nothing for other batches. */
void check_conclude(struct batch_run *self, const struct judgement *judgement);

#endif
