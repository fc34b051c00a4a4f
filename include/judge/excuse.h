/* What a <known-failure> and the --fail-on options make of a result. */
#ifndef RTEST_JUDGE_EXCUSE_H
#define RTEST_JUDGE_EXCUSE_H

#include "framework/outcome.h"
#include "testset/rule_index.h"

struct excuses {
    struct rule_index known; /* the <known-failure> entries that hold for the run */
    bool fail_on_flaky;
    const struct regex *fail_on_skip; /* or NULL */
};

/* Whether an entry says that this very case fails. */
bool excuses_declare(const struct excuses *excuses, const struct case_names *names);

/* Whether such an entry is intermittent, so that the case may also pass. */
bool excuses_let_pass(const struct excuses *excuses, const struct case_names *names);

/* Whether an intermittent entry takes the case, if only by the name of its ctest test. */
bool excuses_quarantine(const struct excuses *excuses, const struct case_names *names);

/* An entry that says that something in the case's ctest test always fails, or NULL. */
const struct rule *excuses_find_for_test(const struct excuses *excuses,
                                         const struct case_names *names);

/* Whether an entry of either kind describes this failure. */
bool excuses_cover(const struct excuses *excuses, const struct case_names *names,
                   const struct outcome *failure);

/* Turns a declared failure into a known one, and a declared pass into an unexpected one unless
 * the case is in quarantine. Returns a warning if the entry leaves a further failure of the case
 * undescribed, else NULL. */
const char *excuses_apply(struct arena *arena, const struct excuses *excuses,
                          const struct case_names *names, struct result *result,
                          struct detail *detail);

/* Makes the result an unexpected pass. */
void excuses_contradict(struct arena *arena, const struct rule *rule, struct result *result,
                        struct detail *detail);

/* Whether an option turns this skip or flaky pass into a failure. */
bool excuses_refuse(const struct excuses *excuses, enum status status, const char *message);

#endif
