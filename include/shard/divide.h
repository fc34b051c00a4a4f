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

/* For each program, whether its cases may go to different shards, so that it has to be listed
 * first. Tests that fixtures or DEPENDS tie together stay together, whole. */
bool *divide_find_divisible(struct arena *arena, const selection_list *programs);

/* A program with divisible[i] that has been listed is divided by marking the other shards' cases in
 * its decisions. Any other goes whole to one shard, and in the rest gets `is_elsewhere`. */
struct division divide_programs(struct arena *arena, struct divider *divider,
                                selection_list *programs, const bool *divisible,
                                const struct selector *selector);

#endif
