/* A case of an earlier job, found again in today's build so that it can be run in other ways. */
#ifndef RTEST_DIAGNOSE_SUBJECT_H
#define RTEST_DIAGNOSE_SUBJECT_H

#include "job/lifecycle.h"
#include "job/runner.h"
#include "journal/lookup.h"

/* A case of the subject's run. */
struct target {
    struct program_run *program;
    size_t index; /* CATALOG_NONE for all of the program */
};

/* It must not move. */
struct subject {
    /* Set by the caller. */
    struct arena *arena;
    const struct job *job;
    const struct result *result;
    const struct run_options *job_options;
    const run_list *runs;
    struct workspace workspace;
    size_t jobs;     /* how many trials may run side by side; at least 1 */
    double deadline; /* or NEVER */

    const struct process_record *process; /* in which it failed, or else ran; NULL if unknown */
    const struct process_record *first_process; /* the first of those, which had its neighbours */
    struct run_options options;
    struct totals totals;
    struct run run;
    program_run_list programs;
    struct target target;       /* has no program if only its whole run can show it */
    const char *failed_fixture; /* its name, if that has become the target */
    const char *sought;  /* which failure outside the cases is meant, once one has been seen */
    const char *purpose; /* of the last experiment that the user was told of */
    const char *sanitizer_report;  /* the last that was seen, with the lines after it; or NULL */
    const char *whole_run_command; /* that a try of the whole run gave for the failure, or NULL */
    bool has_stacks;               /* a try has shown them, so the others need not be traced */
    bool *is_set_up;               /* for each program: it is a fixture that has run */
};

/* Reads the run's command, sets up the case's fixtures and lists its program. If a fixture fails,
 * that becomes the target. Call subject_close afterwards, also if this fails. */
bool subject_open(struct subject *self, struct error *err);
void subject_close(struct subject *self);

/* Does the same for another program of the run. NULL if it is gone, or its fixture fails. */
struct program_run *subject_program(struct subject *self, const struct process_record *process);

/* Whether a process of the program can be asked for any of its cases. */
bool subject_can_choose(const struct program_run *program);

/* Where the program now has the case of this result, or CATALOG_NONE. */
size_t subject_find_case(struct program_run *program, const struct result *result);

/* The cases that ran before the target in its process; all of them if it is no case. */
index_list subject_predecessors(struct subject *self);

/* The cases that its program lists before the target, that no entry excludes, and that neither
 * crashed nor hung in the job: those that the command selects, or else all. */
index_list subject_listed_before(struct subject *self, bool only_selected);

struct ordering subject_ordering(const struct subject *self);

#endif
