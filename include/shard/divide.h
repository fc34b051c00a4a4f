/* Cuts a run's programs into pieces, and keeps those of this shard. */
#ifndef RTEST_SHARD_DIVIDE_H
#define RTEST_SHARD_DIVIDE_H

#include "journal/history.h"
#include "select/select.h"
#include "shard/partition.h"

struct divider {
    struct shard shard;
    const struct history *history; /* only what --history names; or NULL */
    struct partition partition;
};

/* Whether its cases may go to different shards, so that it has to be listed first. Tests that
 * fixtures or DEPENDS tie together stay together, whole. */
bool *divide_find_divisible(struct arena *arena, const program_list *programs, enum split split);

/* A program that has a `listing` is divided by marking the other shards' cases in it. One that has
 * none goes whole to one shard, and in the others gets `is_elsewhere`. */
struct division divide_programs(struct arena *arena, struct divider *divider,
                                program_list *programs, const struct selector *selector,
                                enum split split);

#endif
