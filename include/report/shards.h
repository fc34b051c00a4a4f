/* Merges the shards of a job, and proves that they add up. */
#ifndef RTEST_REPORT_SHARDS_H
#define RTEST_REPORT_SHARDS_H

#include "report/report.h"

/* Replaces the shards in the report by one job for each cell of the matrix. */
void shards_merge_all(struct arena *arena, struct report *report);

/* One job from shards of `count`. What does not add up becomes a notice that makes it incomplete.
 * The job borrows from the shards. */
struct job *shards_merge(struct arena *arena, struct job *const *shards, size_t shard_count,
                         size_t count);

#endif
