/* Finds the failures that rtest caused, by joining tests or by splitting a program.
 *
 * Such a failure is excused only if it is absent in the command's own order, and comes back in the
 * arrangement in which it was seen. A failure outside the cases of joined tests is traced by
 * halving, since ctest would have blamed one of them. The experiments wait until the program is
 * otherwise done, so that one run in the command's order serves all its failures. */
#ifndef RTEST_RUN_ARRANGEMENT_H
#define RTEST_RUN_ARRANGEMENT_H

#include "run/batch_run.h"

/* Each takes a failure that would now be reported, and returns whether it is held back. */
bool arrangement_holds_case(struct batch_run *self, size_t index);
bool arrangement_holds_own(struct batch_run *self, const struct judgement *judgement,
                           const struct outcome *failure);

/* For an idle program that has open suspects: adds the next experiments, or reports them. */
void arrangement_advance(struct program_run *program);

void arrangement_conclude(struct batch_run *self, const struct judgement *judgement,
                          double seconds);

/* Reports what is still held back as the failures that they were. */
void arrangement_give_up(struct program_run *program);

#endif
