/* Lends a witness to a program that has no other case with which to try a GPU, as when each ctest
 * test is one script. A few programs that have passed are kept for that. */
#ifndef RTEST_JOB_LENDING_H
#define RTEST_JOB_LENDING_H

#include "execute/batch_run.h"
#include "job/program_run.h"

typedef VEC(struct program_run *) program_pointers;

/* Zeroed but for the arena, it is ready. */
struct lending {
    struct arena *arena;
    program_pointers lenders;
    program_pointers borrowers; /* whose `borrowing` waits for a process */
};

/* Notes a case of a first run that could serve as a witness. */
void lending_take_trial(struct program_run *program, const struct trial *trial);

/* For a program that is done. Returns whether it is kept, so that its roster must not be freed. */
bool lending_keep(struct lending *self, struct program_run *program);

/* For a program that has advanced, and may have asked for a witness. */
void lending_update(struct lending *self, struct program_run *program);

/* Starts or refuses one experiment, and returns the program that asked for it; or NULL if all have
 * to wait. `is_last_call` says that no further program will pass. A process that it starts is one
 * of that program's `lender`. */
struct program_run *lending_serve(struct lending *self, bool is_last_call);

#endif
