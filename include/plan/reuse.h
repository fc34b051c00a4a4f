/* What a plan tells reuse/ about a program. */
#ifndef RTEST_PLAN_REUSE_H
#define RTEST_PLAN_REUSE_H

#include "plan/notes.h"
#include "reuse/passes.h"
#include "select/inventory.h"

/* NULL without --reuse, and for a program that is refused. `split` is as plan_split_of gives it. */
struct passes *plan_open_passes(struct arena *arena, struct plan *plan, struct selection *selection,
                                enum split split);

/* The outcome of a case that need not run, since it passed at `time`. */
struct outcome plan_reused_pass(double time);

/* For a program that is over. It stores the new passes, as passes_keep does, and adds a note if
 * --reuse will not spare the program next time. `passes` is what plan_open_passes gave. */
void plan_keep_passes(struct notes *notes, const struct plan *plan, const struct program *program,
                      struct passes *passes, bool is_red, bool is_whole);

/* For each case of a program that has been listed and selected, what --reuse would do. */
const struct reuse_answer *plan_explain_reuse(struct arena *arena, struct plan *plan,
                                              struct selection *selection);

#endif
