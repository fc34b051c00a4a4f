/* Sends a job's events to everything that keeps or shows them. */
#ifndef RTEST_CLI_RECORDER_H
#define RTEST_CLI_RECORDER_H

#include "cli/arguments.h"
#include "journal/writer.h"
#include "model/job.h"
#include "report/live.h"

struct recorder {
    struct arena *arena;
    struct event_sink sink;
    struct job *job;
    struct live live;
    struct journal_writer *own_journal;   /* in the state directory; may be NULL */
    struct journal_writer *users_journal; /* of --results; may be NULL */
    struct journal_writer *outer_journal; /* for an outer rtest; may be NULL */
    const char *own_path;                 /* of `own_journal` */
    const char *handover_line;            /* or NULL */
    const char *logs;                     /* or NULL */
    const char *scratch;                  /* removed when the arena is freed */
};

/* Emits the job's first event. A state directory that cannot be written costs a warning; this fails
 * only if there is no place for temporary files. The recorder must not move afterwards. */
bool recorder_start(struct recorder *recorder, struct arena *arena,
                    const struct arguments *arguments, struct screen *screen,
                    const struct job_header *header, struct error *err);

/* Emits the job's last event and closes the journals. */
void recorder_finish(struct recorder *recorder, struct job_footer footer);

/* A directory for temporary files, which goes when the arena is freed. NULL on failure. */
const char *recorder_make_scratch(struct arena *arena, struct error *err);

#endif
