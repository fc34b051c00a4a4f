/* --slurm: runs the shards of a job as a Slurm array, each through `rtest --shard`. */
#ifndef RTEST_SHARD_CLUSTER_H
#define RTEST_SHARD_CLUSTER_H

#include "model/job.h"
#include "os/process.h"

struct cluster_request {
    size_t shards;
    str_list command; /* rtest's, without the options of one shard */
    str_list words;   /* that follow those options: "--" and a command, or none */
    const str_list *sbatch_arguments;
    const char *folder; /* that the nodes share */

    struct supervisor *supervisor;
    const struct event_sink *sink;
    const struct job *job; /* what the sink has been told so far */
};

/* Emits the merged results. Only journals are believed: Slurm's own account of a task can be green
 * although it never ran. */
void cluster_run(struct arena *arena, const struct cluster_request *request);

#endif
