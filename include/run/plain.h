/* Runs a command that rtest does not recognise. */
#ifndef RTEST_RUN_PLAIN_H
#define RTEST_RUN_PLAIN_H

#include "run/run.h"

/* It gives one result, or those of the files that its `results` attribute names. */
void plain_run(struct run *run);

#endif
