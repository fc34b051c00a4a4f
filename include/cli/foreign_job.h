/* A job that ran elsewhere, for `diagnose --from`. Its journal is data: it says which cases failed
 * and in what order they ran, and the local command line says how they are started. */
#ifndef RTEST_CLI_FOREIGN_JOB_H
#define RTEST_CLI_FOREIGN_JOB_H

#include "cli/arguments.h"
#include "journal/lookup.h"

/* Fails if options that only --from needs are given without it. */
bool foreign_job_check(const struct arguments *arguments, struct error *err);

/* With the cases that the operands name, or else all. */
bool foreign_job_read(struct arena *arena, const struct arguments *arguments,
                      struct found_cases *out, struct error *err);

/* The arguments of a `run` that has the job's tests here. */
bool foreign_job_arguments(struct arena *arena, const struct arguments *arguments,
                           const struct job *job, struct arguments *out, struct error *err);

#endif
