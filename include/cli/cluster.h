/* --slurm: runs the shards of a job as a Slurm array, each through `rtest --shard`. */
#ifndef RTEST_CLI_CLUSTER_H
#define RTEST_CLI_CLUSTER_H

#include "cli/recorder.h"
#include "os/process.h"

/* Emits the merged results into the recorder. Only journals are believed: Slurm's own account of a
 * task can be green although it never ran. */
void cluster_run(struct arena *arena, const struct arguments *arguments, size_t shards,
                 struct supervisor *supervisor, const struct recorder *recorder);

#endif
