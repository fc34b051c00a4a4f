/* Shows a run's cases to the session's inspector, and runs none. */
#ifndef RTEST_RUN_INSPECT_H
#define RTEST_RUN_INSPECT_H

#include "run/turn.h"

void inspect_ctest(struct turn *turn, bool case_mode);
void inspect_plain(struct turn *turn);

#endif
