/* The part of the judge that puts a complaint into a failure's message, place and stacks. */
#ifndef RTEST_JUDGE_EXPLANATION_H
#define RTEST_JUDGE_EXPLANATION_H

#include "judge/evidence.h"

/* For the report that fails the outcome. `lead` stands before its words. */
void explanation_cite_report(struct arena *arena, struct outcome *outcome, const char *lead,
                             const struct sanitizer_report *report);

/* Adds what the output of a failure says of its cause. It changes no status. */
void explanation_add(struct arena *arena, const struct evidence *evidence, struct outcome *outcome);

#endif
