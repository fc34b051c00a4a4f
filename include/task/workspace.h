/* What all of a job's processes share. */
#ifndef RTEST_TASK_WORKSPACE_H
#define RTEST_TASK_WORKSPACE_H

#include "judge/gpu_health.h"
#include "model/event.h"
#include "task/devices.h"
#include "task/level.h"

struct workspace {
    struct supervisor *supervisor;
    struct event_sink sink;
    const struct devices *devices;
    const char *directory; /* where commands start; NULL if none was found */
    const char *logs;      /* a directory, or NULL to keep none */
    const char *scratch;   /* a directory for temporary files */
    struct reuse *reuse;   /* NULL without --reuse */
    const char *handover;  /* the folder of journal/handover.h, inside another rtest; or NULL */
    bool omits_stacks;
    const char *on_timeout; /* a shell command, or NULL */

    double started;    /* when the job did, by clock_now */
    double gpu_memory; /* MiB that the tasks on one GPU can have together; 0 if unknown */

    const char *stop_reason;  /* once it is set, every pool stops */
    size_t failures;          /* the results that have failed, in all rounds */
    size_t foreseen_failures; /* in running processes, where nothing can excuse them */
    bool holds_first_runs;    /* the job stops if the failures that are being examined stand */
    double last_deadline;     /* for what is still started after a stop; 0 until then */
    struct level level;
    struct gpu_health gpus;
    size_t scratch_count;
    size_t log_count;
    bool has_lost_logs;
    uint64_t last_lack; /* a hash of what was last said about missing stacks */
};

/* A moment of clock_now, in seconds into the job. */
double workspace_time(const struct workspace *workspace, double moment);

/* A new prefix for the names of temporary files. */
const char *workspace_scratch(struct workspace *workspace, struct arena *arena);

/* The log of one process. Its file is made when there is something to write. Zeroed, it is ready.
 */
struct process_log {
    const char *path; /* NULL until then, and if no log can be kept */
    struct logfile *file;
    bool has_started;
};

/* `name` goes into the file's name. */
void workspace_log(struct workspace *workspace, struct arena *arena, struct process_log *log,
                   const char *name, const char *bytes, size_t length);
void workspace_close_log(struct workspace *workspace, struct process_log *log);

#endif
