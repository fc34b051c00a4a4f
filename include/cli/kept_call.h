/* Keeps a job's command line beside its journal, and takes it up again for later calls. */
#ifndef RTEST_CLI_KEPT_CALL_H
#define RTEST_CLI_KEPT_CALL_H

#include "cli/arguments.h"
#include "model/job.h"

/* Keeps the options that say what to run and how, but not those that choose among the cases. */
void kept_call_write(struct arena *arena, const struct arguments *arguments,
                     const struct job_header *header, const char *journal);

/* The arguments of a job that a state directory keeps, with paths that hold in the working
 * directory. `today` are those of this call. */
bool kept_call_read(struct arena *arena, const struct arguments *today, const struct job *job,
                    struct arguments *out, struct error *err);

/* If the call has --rerun-failed and does not say what to run, adds what the last run had. The
 * call's own options win. Without a last run it changes nothing. */
void kept_call_complete_rerun(struct arena *arena, struct arguments *arguments);

#endif
