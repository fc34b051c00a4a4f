/* The judge: the one place where the end of a process becomes outcomes. It is a pure function of
 * the evidence, so a program gets the same verdict directly, behind ctest, in a batch or in a log.
 *
 * What may then excuse a failure is in judge/excuse.h, and what counts as empty in
 * judge/emptiness.h. */
#ifndef RTEST_JUDGE_JUDGE_H
#define RTEST_JUDGE_JUDGE_H

#include "judge/evidence.h"

#define JUDGE_ABSENT_REASON "its program has no such case, although its sources seem to"
#define JUDGE_STALE_REASON                                                                         \
    "its program has no such case; the test is stale, or discovery mangled the name"
#define JUDGE_SKIP_FAILS                                                                           \
    "so its program exits with a failure, for which the ctest test has no SKIP_RETURN_CODE"

/* How far the process got, which says what became of the cases that have no outcome. */
enum reach {
    REACH_WHOLE,     /* one outcome stands for all of it */
    REACH_OPTED_OUT, /* it left before its framework began, so they are skipped */
    REACH_END,       /* they are not in the program */
    REACH_DIED,      /* another process may run them */
    REACH_UNSEEN,    /* the same, but one of them may be what ended it */
    REACH_STOPPED,   /* it was cancelled, or did not start */
};

struct judgement {
    /* Those without a name belong to the program. After REACH_UNSEEN the last is its death. */
    outcome_list outcomes;
    enum reach reach;
    const char *reason; /* why the other cases have no outcome */
    /* Cases failed, and their failing status could hide a second cause. Before they are excused,
     * the other cases must exit 0 without them. */
    bool needs_check;
    const char *regex_failure; /* a match that fails the run, or NULL */
};

/* Adds the last lines of a process's output to a message. Where no case failed, they are all that
 * can tell why the process did. */
const char *judge_cite_output(struct arena *arena, const char *message, const char *output);

struct judgement judge(struct arena *arena, const struct evidence *evidence);

#endif
