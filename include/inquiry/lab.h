/* Keeps the experiments of one program, so that reasoning about them can be plain sequential code.
 *
 * Reasoning asks for experiments and reads their trials. When it reads one that is not over yet, it
 * is blocked: from then on it starts nothing and sees only empty trials, and its conclusion must be
 * thrown away. It runs again from its beginning once that trial is over. Asking for the same
 * experiment again gives the same trial, so it then takes the same way and gets further.
 * Experiments that are all asked for before any is read run side by side. */
#ifndef RTEST_INQUIRY_LAB_H
#define RTEST_INQUIRY_LAB_H

#include "base/map.h"
#include "inquiry/trial.h"

/* Zeroed but for the arena, it is ready. */
struct lab {
    struct arena *arena;
    struct map by_experiment;
    VEC(struct trial *) trials;
    size_t taken;       /* how many of those lab_take has given out */
    size_t open;        /* how many are not over */
    const char *closed; /* why nothing more can start, or NULL */

    /* Of the reasoning at hand. */
    trial_list awaited; /* what it has asked for that is not over */
    bool is_blocked;
    bool met_refusal;
    bool met_budget; /* one of those refusals was the budget's */
};

/* Call it each time that some reasoning begins. */
void lab_begin(struct lab *lab);

const struct trial *lab_ask(struct lab *lab, struct experiment experiment);

/* Returns the trial, which is empty if that blocks the reasoning or if it was refused. */
const struct trial *lab_read(struct lab *lab, const struct trial *trial);

/* Both at once. */
const struct trial *lab_run(struct lab *lab, struct experiment experiment);

/* The next experiment that needs a process, or NULL. Give it back to one of the next two. */
struct trial *lab_take(struct lab *lab);
void lab_record(struct lab *lab, struct trial *trial, const struct trial *seen);
void lab_refuse(struct lab *lab, struct trial *trial, const char *reason);

/* Refuses all experiments that are not over, and all later ones. */
void lab_close(struct lab *lab, const char *reason);

#endif
