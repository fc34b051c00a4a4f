/* Merges the shards of a job, and proves that they add up. */
#ifndef RTEST_SHARD_MERGE_H
#define RTEST_SHARD_MERGE_H

#include "model/job.h"

/* Replaces the shards among the jobs by one job for each cell of the matrix. A later shard replaces
 * an earlier one only if they ran the same thing. */
void shards_merge_all(struct arena *arena, job_list *all);

/* One job from shards of `count`. What does not add up becomes a notice that makes it incomplete.
 * The job borrows from the shards. */
struct job *shards_merge(struct arena *arena, struct job *const *shards, size_t shard_count,
                         size_t count);

#endif
