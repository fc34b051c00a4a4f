/* What --rerun-failed runs again: whatever earlier jobs did not show to be in order. */
#ifndef RTEST_SELECT_RERUN_H
#define RTEST_SELECT_RERUN_H

#include "model/job.h"

struct rerun;

/* `failures` is as in journal/failures.h, and `last` is the latest job, or NULL. Both must
 * be settled, and are borrowed. */
struct rerun *rerun_create(struct arena *arena, const struct job *failures, const struct job *last);

/* A NULL name asks whether any of the program is wanted; a NULL program, any of the run. A failure
 * that belongs to no case wants its whole program or run. */
bool rerun_wants(const struct rerun *rerun, const char *run, const char *program, const char *name);

/* Whether any case of the program failed. One whose cases rtest cannot choose then runs whole. */
bool rerun_has_failures(const struct rerun *rerun, const char *run, const char *program);

/* Whether a case of the program failed after others, so that they all have to share a process. */
bool rerun_keeps_order(const struct rerun *rerun, const char *run, const char *program);

/* What is remembered of the case, with its status, message and line; NULL if it has not failed. */
const struct result *rerun_failure(const struct rerun *rerun, const char *run, const char *program,
                                   const char *name);

/* Whether the case is wanted for nothing but the sake of a case that failed after it. */
bool rerun_is_only_predecessor(const struct rerun *rerun, const char *run, const char *program,
                               const char *name);

/* The program's stamp in the last job, as in command/build_stamp.h; or NULL. */
const char *rerun_build(const struct rerun *rerun, const char *run, const char *program);

/* The seed of the random numbers with which the program failed, or 0. */
uint32_t rerun_seed(const struct rerun *rerun, const char *run, const char *program);

/* Differs between jobs that leave different things to run again. */
uint64_t rerun_fingerprint(const struct rerun *rerun);

/* Says that a case is there to be run, or deliberately left out. A NULL name says that of the
 * program itself, and a NULL program of everything in the run. */
void rerun_account_for(struct rerun *rerun, const char *run, const char *program, const char *name);

/* The failures in these runs that were never accounted for, as "program: name". */
str_list rerun_missing(struct arena *arena, const struct rerun *rerun, const str_list *runs);

#endif
