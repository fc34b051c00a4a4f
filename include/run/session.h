/* What a job is asked to do, and what its runs share. */
#ifndef RTEST_RUN_SESSION_H
#define RTEST_RUN_SESSION_H

#include "journal/history.h"
#include "shard/divide.h"
#include "task/devices.h"

/* Is shown each program with its cases and the decisions about them, in place of running it. */
struct inspector {
    void (*inspect)(void *context, size_t run, const struct program *program,
                    const struct catalog *catalog, const struct decision *decisions);
    void *context;
    bool wants_deselected; /* the tests that ctest's selection leaves out, too */
};

struct run_options {
    size_t jobs; /* 0 without -j */
    struct devices devices;
    const enum split *split; /* overrides the runs' own, if not NULL */
    size_t retries;
    double case_timeout;
    double list_timeout;
    bool wants_case_mode; /* an option asks for it */
    bool fail_fast;
    bool fail_on_flaky;
    const struct regex *fail_on_skip;
    bool allow_empty;

    const struct filter *filter;
    struct rerun *rerun;
    rule_list rules;
    struct conditions conditions;
    double vram;             /* GiB; 0 if unknown */
    struct divider *divider; /* NULL without --shard */
    size_t unaffected_runs;  /* that --changed-since left out */
    const struct history *history;
    const struct inspector *inspector;
    const char *replay; /* an rtest command that runs the chosen sets again */
};

struct session {
    const struct run_options *options;
    struct supervisor *supervisor;
    struct event_sink sink;
    const char *directory;
    const char *logs;    /* a directory, or NULL to keep none */
    const char *scratch; /* a directory for temporary files */
    double started;      /* by clock_now */

    size_t files; /* numbers the temporary files */
    size_t logs_made;
    bool failing_fast;
    bool log_failed;
    bool refused;      /* a run could not honour the options */
    size_t executed;   /* results of tests that ran, or should have */
    size_t self_skips; /* of runs that do not allow being empty */
    size_t selected;
};

/* Waits for processes, after letting the sinks flush. */
void session_wait(struct session *session, double deadline);

/* A new prefix for the names of temporary files. */
const char *session_scratch(struct session *session, struct arena *arena);

/* Whether a signal or --fail-fast ends the job. */
bool session_is_cancelled(const struct session *session);
/* Why what is left does not run. */
const char *session_cancel_reason(struct arena *arena);

#endif
