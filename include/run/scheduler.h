/* Lists and runs a run's programs on a number of workers. */
#ifndef RTEST_RUN_SCHEDULER_H
#define RTEST_RUN_SCHEDULER_H

#include "run/turn.h"

/* With `as_written`, the one program is started as the command says, and listed only if it has to
 * be resumed. */
void scheduler_run(struct turn *turn, const program_list *programs, bool as_written);

#endif
