/* Reads the stacks that Python's faulthandler prints when a process crashes or is told to end. */
#ifndef RTEST_FRAMEWORK_PYTEST_TRACEBACK_H
#define RTEST_FRAMEWORK_PYTEST_TRACEBACK_H

#include "model/stacks.h"

/* Zeroed but for the arena, it is ready. */
struct pytest_traceback {
    struct arena *arena;
    struct stacks stacks; /* the last that were printed, with the current thread first */
    size_t thread;        /* whose frames are being printed, from 1; 0 outside such text */
};

/* Takes any line. */
void pytest_traceback_read(struct pytest_traceback *self, const char *line, size_t length);

#endif
