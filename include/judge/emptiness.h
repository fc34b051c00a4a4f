/* The one rule for when a selection is empty: it ran nothing, and nobody said that it should not.
 * Runs, jobs, merged shards and imported files all ask here. */
#ifndef RTEST_JUDGE_EMPTINESS_H
#define RTEST_JUDGE_EMPTINESS_H

#include "model/event.h"

/* What became of a selection. */
struct selection_count {
    size_t executed;     /* results of tests that ran, or should have */
    size_t self_skipped; /* by the tests themselves */
    size_t left_out;     /* on purpose: excluded, disabled, or in another shard */
};

enum emptiness {
    NOT_EMPTY,
    NOTHING_SELECTED,
    ALL_SKIPPED,
};

void selection_count_add(struct selection_count *count, const struct result *result);
enum emptiness emptiness_of(const struct selection_count *count);

/* Says that something is empty. `allowance` names what accepts that, such as "--allow-empty", or is
 * NULL. Without one the job is empty, and `advice` says how to allow it. */
struct notice emptiness_notice(struct arena *arena, const char *what, const char *allowance,
                               const char *advice);
/* The same for a job in which every test skipped itself. */
struct notice emptiness_all_skipped(struct arena *arena, const char *allowance, const char *advice);

#define ALLOW_EMPTY_OPTION "--allow-empty"
#define FILTER_LEFT_NONE_MESSAGE "--filter leaves no tests"

/* "run 'NAME' selected no tests". */
char *emptiness_describe_run(struct arena *arena, const char *name);

/* Turns a notice that makes a job empty into one that says that the option accepts it. */
void emptiness_accept(struct arena *arena, struct notice *notice);

#endif
