/* What a plan tells reuse/ about a program. */
#ifndef RTEST_PLAN_REUSE_H
#define RTEST_PLAN_REUSE_H

#include "plan/plan.h"
#include "reuse/passes.h"
#include "select/inventory.h"

/* Why a program runs whatever its inputs are. */
struct reuse_refusal {
    const char *reason; /* NULL if it need not */
    bool is_expected;   /* the user has asked for it, or it is in the nature of the test */
};

struct reuse_refusal plan_refuses_reuse(const struct plan *plan, const struct program *program);

/* NULL without --reuse, and for a program that is refused. `split` is as plan_split_of gives it. */
struct passes *plan_open_passes(struct arena *arena, struct plan *plan, struct selection *selection,
                                enum split split);

/* For each case of a program that has been listed and selected, what --reuse would do. */
const struct reuse_answer *plan_explain_reuse(struct arena *arena, struct plan *plan,
                                              struct selection *selection);

#endif
