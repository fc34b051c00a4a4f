/* The task that asks a program for its cases. */
#ifndef RTEST_RUN_LISTING_H
#define RTEST_RUN_LISTING_H

#include "run/task.h"

void listing_start(struct task *task);

#endif
