/* Captures the last moment of a test that real ctest is about to end.
 *
 * ctest gives no warning. So rtest suspends it just before the test's limit, waits for the limit
 * itself, and lets ctest go on after the capture, or as soon as the test ends in time. */
#ifndef RTEST_EXECUTE_CTEST_DEADLINES_H
#define RTEST_EXECUTE_CTEST_DEADLINES_H

#include "execute/ctest_evidence.h"

/* Zeroed but for the task, it is ready. */
struct ctest_deadlines {
    struct task *task;
    VEC(struct watched_test *) running; /* in the order of their starts */
    pid_t ctest;
    double held_since; /* 0 while ctest runs */
};

void ctest_deadlines_start(struct ctest_deadlines *self, struct watched_test *test);
void ctest_deadlines_end(struct ctest_deadlines *self, struct watched_test *test);

/* Returns when to call it again. */
double ctest_deadlines_follow(struct ctest_deadlines *self);

/* When rtest itself is about to stop ctest: captures every test that runs. */
void ctest_deadlines_capture_all(struct ctest_deadlines *self, enum occasion occasion);

#endif
