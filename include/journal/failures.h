/* The failures that --rerun-failed runs again. One is remembered until its case passes or is gone.
 *
 * Old journals are removed, so the state directory has a file for each choice of sets, or for each
 * command. It is a journal too, with only the open failures. A job whose build failed does not
 * count. */
#ifndef RTEST_JOURNAL_FAILURES_H
#define RTEST_JOURNAL_FAILURES_H

#include "base/error.h"
#include "model/job.h"

struct failures {
    struct job *open; /* settled; its header is that of the last job that it knows of */
    struct job *last; /* the latest job, or NULL if its journal is gone */
};

/* Among the open failures, a pass stands for a case that came before one of them in its process. */
static inline bool failures_is_predecessor(const struct result *entry)
{
    return entry->status == STATUS_PASSED;
}

/* Those of the jobs like `header`, of which only the sets and the runs matter. They come from the
 * journals at `paths`, or without any from the state directory. `open` is NULL if there was no such
 * job. */
bool failures_read(struct arena *arena, const char *directory, const str_list *paths,
                   const struct job_header *header, struct failures *out, struct error *err);

/* Only `open`, from the state directory. What cannot be read there is left out. */
struct job *failures_open(struct arena *arena, const char *directory,
                          const struct job_header *header);

/* Takes in a job that has just ended. If that cannot be stored, the job's journal still has it. */
void failures_remember(const char *directory, struct job *job);

#endif
