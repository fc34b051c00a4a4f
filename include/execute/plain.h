/* Runs a command that rtest does not recognise. */
#ifndef RTEST_EXECUTE_PLAIN_H
#define RTEST_EXECUTE_PLAIN_H

#include "result/run.h"

/* It gives one result, or those of the files that its `results` attribute names. */
void plain_run(struct run *run);

#endif
