/* Slurm's client programs. */
#ifndef RTEST_OS_SLURM_H
#define RTEST_OS_SLURM_H

#include "os/process.h"

struct slurm_array {
    const char *script;
    const char *ids;       /* "1-4" or "2,4" */
    const char *log;       /* a pattern for sbatch's --output */
    const str_list *extra; /* more arguments for sbatch */
};

struct slurm_job {
    struct supervisor *supervisor;
    const char *id;
    const char *cluster; /* or NULL */
};

struct slurm_queue {
    size_t running;
    size_t waiting;
};

/* Whether this rtest is in a Slurm task that is being ended, which is then why a process failed.
 * Slurm signals the processes one by one, so after a death by SIGTERM this waits a moment for
 * rtest's own signal. */
bool slurm_has_ended(const struct ending *ending);

/* Why this kind of system has no Slurm, or NULL. */
extern const char *const SLURM_LACK;

bool slurm_is_installed(struct arena *arena, struct error *err);

bool slurm_submit(struct arena *arena, struct supervisor *supervisor,
                  const struct slurm_array *array, struct slurm_job *out, struct error *err);

/* Counts the job's tasks that are not over. A failure means "unknown", not "gone". */
bool slurm_poll(const struct slurm_job *job, struct slurm_queue *out, struct error *err);

bool slurm_cancel(const struct slurm_job *job, struct error *err);

#endif
