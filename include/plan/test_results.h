/* Decides which of ctest's tests give their cases in files, by `results` on a <program>. */
#ifndef RTEST_PLAN_TEST_RESULTS_H
#define RTEST_PLAN_TEST_RESULTS_H

#include "plan/plan.h"

/* The entry that names such files for the program, whether or not they can be read; or NULL. */
const struct rule *test_results_entry(const struct plan *plan, const struct program *program);

/* Sets each program's `results`. A file belongs to the test that was running when it changed, so
 * tests that could write the same file get a resource lock, and `shares_results`. The same goes
 * for a report that alone shows a program's end, with `shares_own_report`. */
void test_results_assign(const struct plan *plan, const program_list *programs);

/* Real ctest knows nothing of those locks, so behind it the files of such tests are not read. */
void test_results_drop_shared(const program_list *programs);

/* Removes an old report that would pass for the program's, if that left before its framework began.
 * To an application that only embeds a framework, the option may mean something else. So its file
 * stays unless it has listed cases. */
void test_results_clear_own_report(const struct program *program, bool is_listed);

#endif
