/* Takes what a program's processes show to its inquiry. On the way it compares the cases that ran
 * with those that were asked for, since a program's `main` may have other ideas. */
#ifndef RTEST_JOB_INTAKE_H
#define RTEST_JOB_INTAKE_H

#include "execute/batch_run.h"

/* For the batches of any struct program_run. */
extern const struct batch_sink intake_sink;

#endif
