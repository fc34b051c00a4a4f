/* Tells the project's frames from those of the system, the language and the test framework. */
#ifndef RTEST_JUDGE_OWN_CODE_H
#define RTEST_JUDGE_OWN_CODE_H

#include "framework/outcome.h"

/* Sets `is_own` in every frame. */
void own_code_mark(struct stacks *stacks);

/* For marked stacks of a hang. The thread that runs the case comes first, and then the others that
 * are in the project's code. */
void own_code_order_threads(struct arena *arena, struct stacks *stacks);

/* Gives the outcome these marked stacks, which may be NULL, and their place if they have one. */
void own_code_locate(struct outcome *outcome, const struct stacks *stacks);

#endif
