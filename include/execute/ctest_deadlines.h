/* Captures the last moment of a test that real ctest is about to end.
 *
 * ctest gives no warning, so rtest samples the stacks shortly before the test's limit. They are
 * used only if ctest then says that it timed out. A GPU's debugger and --on-timeout need the
 * process for longer, and so need ctest suspended. That would upset its clock for other tests, so
 * it is done only for a test that runs alone. */
#ifndef RTEST_EXECUTE_CTEST_DEADLINES_H
#define RTEST_EXECUTE_CTEST_DEADLINES_H

#include "execute/ctest_evidence.h"

/* Zeroed but for the first member, it is ready. */
struct ctest_deadlines {
    struct task *task;
    VEC(struct watched_test *) running; /* in the order of their starts */
    process_id ctest;
    double next_search;
    bool is_holding; /* ctest is suspended */
};

/* For each round of a test. */
void ctest_deadlines_start(struct ctest_deadlines *self, struct watched_test *test);
void ctest_deadlines_end(struct ctest_deadlines *self, struct watched_test *test);

/* Returns when to call it again. */
double ctest_deadlines_follow(struct ctest_deadlines *self);

/* When rtest itself is about to stop ctest: captures every test that runs. */
void ctest_deadlines_capture_all(struct ctest_deadlines *self, enum occasion occasion);

/* For `dialogs` in the type of ctest's task. */
void ctest_deadlines_watch_dialogs(struct ctest_deadlines *self);

#endif
