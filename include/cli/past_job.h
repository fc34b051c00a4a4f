/* Takes up a job that the state directory keeps, with the options that it had; or the job of
 * --from, with those of this call. */
#ifndef RTEST_CLI_PAST_JOB_H
#define RTEST_CLI_PAST_JOB_H

#include "cli/setup.h"
#include "diagnose/subject.h"
#include "report/live.h"

/* It must not move. */
struct past_job {
    struct arena *arena;
    const struct job *job;
    struct arguments arguments; /* its own, and then today's -j, --devices and time limits */
    struct project project;
    struct setup setup;
    struct live live;
    size_t jobs; /* that today's command line allows */
    const char *scratch;
};

bool past_job_open(struct past_job *self, struct arena *arena, const struct arguments *arguments,
                   const struct job *job, struct screen *screen, struct error *err);

/* To be opened by the caller. */
struct subject past_job_subject(struct past_job *self, struct arena *arena,
                                const struct result *result, double deadline);

/* The cases that the operands name. */
bool past_job_find(struct arena *arena, const struct arguments *arguments, struct found_cases *out,
                   struct error *err);

/* Those that failed, or else the flaky ones, or else none. */
result_list past_job_failures(struct arena *arena, const result_list *results);

#endif
