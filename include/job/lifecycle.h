/* Takes a program from its listing to its last result. These are the steps that need no process. */
#ifndef RTEST_JOB_LIFECYCLE_H
#define RTEST_JOB_LIFECYCLE_H

#include "job/program_run.h"

/* One for each program of the run's plan. */
program_run_list lifecycle_create_all(struct run *run);

/* Why the program must not start, or NULL. */
const char *lifecycle_obstacle(struct program_run *self, const char *failed_set_up);

/* For a program that rtest starts itself, once those that it comes after are done. `failed_set_up`
 * names a fixture of it that failed, or is NULL. */
void lifecycle_begin(struct program_run *self, const char *failed_set_up);

/* For a test that real ctest is about to run. Returns that batch. */
struct batch lifecycle_begin_behind_ctest(struct program_run *self);

/* For a program that does not run here, and has been counted as such. */
void lifecycle_skip(struct program_run *self);

/* Starts the listing of an unlisted program, and takes it when its task is over. */
void lifecycle_start_listing(struct program_run *self);
void lifecycle_take_listing(struct program_run *self);

/* Takes the steps that are due, of which the last is to finish. The caller frees the roster. */
void lifecycle_advance(struct program_run *self);

/* Whether anything is left that needs a process. */
bool lifecycle_has_work(struct program_run *self);

/* Fails a program that has not begun, without a process. */
void lifecycle_fail(struct program_run *self, const char *message);

/* Reports whatever has no result as not run, for `reason`. */
void lifecycle_finish(struct program_run *self, const char *reason);

#endif
