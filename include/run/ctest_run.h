/* Runs a ctest command: as written, taken apart, or handed to real ctest with rtest's selection. */
#ifndef RTEST_RUN_CTEST_RUN_H
#define RTEST_RUN_CTEST_RUN_H

#include "run/turn.h"

void ctest_run(struct turn *turn, bool case_mode);

/* Whether case mode would hand these tests to real ctest. */
bool ctest_needs_real_ctest(struct turn *turn, const struct ctest_lister *lister,
                            const ctest_test_list *tests);

/* Fails if the command has to go to real ctest for `cause`, and the options cannot go with it. */
bool ctest_can_delegate(const struct run_options *options, const struct selector *selector,
                        const char *cause, struct error *err);

#endif
