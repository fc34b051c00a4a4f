/* Runs a command that rtest does not recognise, for one result. */
#ifndef RTEST_RUN_PLAIN_H
#define RTEST_RUN_PLAIN_H

#include "run/turn.h"

void plain_run(struct turn *turn);

#endif
