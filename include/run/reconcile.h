/* Puts together ctest's verdict on a test and what the test's program said of its cases. */
#ifndef RTEST_RUN_RECONCILE_H
#define RTEST_RUN_RECONCILE_H

#include "base/map.h"
#include "command/program.h"

#define NOT_IN_PROGRAM "its program ended without running it"

/* Follows the output of a test that is judged when it is over. */
struct hearing {
    struct arena *arena;
    const struct program *program;
    struct observer *observer; /* NULL for a test without cases */
    struct lines lines;
    VEC(struct outcome *) outcomes;
    struct map by_name;
};

/* The hearing must not move afterwards. */
void hearing_open(struct hearing *hearing, struct arena *arena, const struct program *program);
void hearing_read(struct hearing *hearing, const char *bytes, size_t length);

struct testimony {
    struct ctest_verdict verdict;
    double seconds;
    const char *output;
    const char *report;  /* the program's, or NULL */
    bool output_is_cut;  /* so it may not show the program's end */
    bool report_was_due; /* nothing but an early end would explain its absence */
};

/* The test's results; those without a name belong to the program. Empty if it ran no case. */
outcome_list hearing_decide(struct hearing *hearing, const struct testimony *testimony);

struct outcome outcome_copy(struct arena *arena, const struct outcome *outcome);
/* The result refers to `detail`, which this fills. */
struct result outcome_to_result(const struct outcome *outcome, const char *log,
                                struct detail *detail);

#endif
