/* Divides ctest tests in which rtest sees no cases, as TheRock's runner does: every shard starts
 * the test, with the variables by which a test program inside it takes only that shard's cases. */
#ifndef RTEST_SHARD_SCRIPTS_H
#define RTEST_SHARD_SCRIPTS_H

#include "command/program.h"
#include "model/event.h"

/* Whether the program is such a test. */
bool scripts_include(const struct program *program);

/* Sets `takes_shard` and the environment of those that it divides. rtest cannot know that a script
 * obeys the variables, and one that does not runs in full on each shard. So where there are more
 * such tests than shards, they are left to be dealt out whole. */
void scripts_divide(struct arena *arena, const program_list *programs, struct shard shard);

#endif
