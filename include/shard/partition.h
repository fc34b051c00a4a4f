/* Divides pieces of work among shards that cannot talk to each other. All arithmetic is on
 * integers, so that every machine gets the same answer. */
#ifndef RTEST_SHARD_PARTITION_H
#define RTEST_SHARD_PARTITION_H

#include <stdint.h>

#include "base/vec.h"

/* The pieces of one program are neighbours, in the order of its cases. */
struct piece {
    uint64_t cost;  /* microseconds */
    uint64_t start; /* what a shard pays once for running any of the program */
    uint32_t program;
    uint32_t shard; /* the answer */
};

typedef VEC(struct piece) piece_list;

/* Carries the shards' loads from one run to the next. */
struct partition {
    size_t count;
    uint64_t *loads;
    size_t next; /* where dealing goes on */
};

struct partition partition_new(struct arena *arena, size_t count);

/* Without costs to go by: deals each program out in blocks, since slow cases tend to be neighbours
 * and blocks keep filters short. */
void partition_deal(struct partition *partition, piece_list *pieces);

/* Makes the longest shard as short as it can, start-ups included. */
void partition_balance(struct partition *partition, piece_list *pieces);

#endif
