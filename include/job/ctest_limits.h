/* Gives --timeout-factor to real ctest, which has no such option.
 *
 * ctest's --timeout sets the limit of the tests that have no TIMEOUT. For the others, ctest runs in
 * a stand-in: a tree of rtest's that includes the real one, and then sets their TIMEOUT anew. */
#ifndef RTEST_JOB_CTEST_LIMITS_H
#define RTEST_JOB_CTEST_LIMITS_H

#include "result/run.h"

/* Makes the plan's `stand_in` if one is needed. A note says if that cannot be done. */
void ctest_limits_prepare(struct run *run);

/* Adds the options for it to a call of ctest. */
void ctest_limits_pass(const struct plan *plan, struct launch *launch);

#endif
