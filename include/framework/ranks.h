/* Follows a program that mpirun or srun starts several times over, as if it were one process.
 *
 * Each rank's lines go to an observer of its own. They are told apart by the launcher's labels, or
 * else by counting: all ranks print the same markers in the same order. A case has the worst
 * outcome of its ranks. */
#ifndef RTEST_FRAMEWORK_RANKS_H
#define RTEST_FRAMEWORK_RANKS_H

#include "framework/framework.h"

/* What a rank's shell adds to the name of its report. */
#define RANKS_REPORT_SUFFIX                                                                        \
    ".${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${SLURM_PROCID:-0}}}}"

/* Shell code by which a rank leaves a mark beside `report`, so that it is known to exist although
 * it may print nothing. */
const char *ranks_mark_command(struct arena *arena, const char *report);

/* A copy of `framework` whose observers read the output of all ranks. */
const struct framework *ranks_framework(struct arena *arena, const struct framework *framework);

#endif
