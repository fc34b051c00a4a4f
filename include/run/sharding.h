/* Narrows a run to this job's shard. Without --shard, and for a run with shard="all", these do
 * nothing. */
#ifndef RTEST_RUN_SHARDING_H
#define RTEST_RUN_SHARDING_H

#include "run/turn.h"

/* With `by_case`, first lists the programs that can be divided; without, each goes whole to one
 * shard. */
void sharding_apply(struct turn *turn, program_list *programs, bool by_case);

/* At the end of the turn, records what the merge needs to know of it. */
void sharding_conclude(struct turn *turn);

/* Whether this shard is the one that runs a command which cannot be taken apart. */
bool sharding_keeps_command(struct turn *turn);

#endif
