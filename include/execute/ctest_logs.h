/* The logs of sanitizers and checkers, behind real ctest.
 *
 * rtest cannot give those tests names of their own. So it looks at a test's logs when the test
 * ends, and takes what is new there for the work of the tests that were running and have the same
 * log. */
#ifndef RTEST_EXECUTE_CTEST_LOGS_H
#define RTEST_EXECUTE_CTEST_LOGS_H

#include "command/program.h"
#include "judge/sanitizer.h"
#include "task/task.h"

struct ctest_logs;

/* `task` is the call of ctest. */
struct ctest_logs *ctest_logs_create(struct task *task, bool is_follow_up);

/* Announces a test before ctest starts. It may add to ctest's environment. `is_read` is as
 * plan_believes_output says. */
void ctest_logs_expect(struct ctest_logs *self, const struct program *program, bool is_read);

/* As ctest's progress lines tell. */
void ctest_logs_start(struct ctest_logs *self, const struct program *program);
void ctest_logs_end(struct ctest_logs *self, const struct program *program, bool has_failed);

/* Call it when ctest is over, before the next one. It fails the job for each report that may be
 * that of several tests. */
void ctest_logs_finish(struct ctest_logs *self);

/* Adds the reports that are this test's. */
void ctest_logs_add_reports(const struct ctest_logs *self, const struct program *program,
                            struct arena *arena, sanitizer_reports *reports);

#endif
