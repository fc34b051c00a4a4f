/* What --rerun-failed runs again: whatever an earlier job did not show to be in order. */
#ifndef RTEST_SELECT_RERUN_H
#define RTEST_SELECT_RERUN_H

#include "model/job.h"

struct rerun;

/* Borrows the job, which must be settled. */
struct rerun *rerun_create(struct arena *arena, const struct job *job);

/* A NULL name asks whether any of the program is wanted; a NULL program, any of the run. A failure
 * that belongs to no case wants its whole program or run. */
bool rerun_wants(struct rerun *rerun, const char *run, const char *program, const char *name);

/* Differs between jobs that leave different things to run again. */
uint64_t rerun_fingerprint(const struct rerun *rerun);

/* Says that a case is there to be run, or deliberately left out. */
void rerun_account_for(struct rerun *rerun, const char *run, const char *program, const char *name);

/* The failed cases that were never accounted for, as "program: name". */
str_list rerun_missing(struct arena *arena, struct rerun *rerun, const char *run, size_t position);

#endif
