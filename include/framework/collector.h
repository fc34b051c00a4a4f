/* Collects the reports of the programs that real ctest runs, and says whose each is. rtest cannot
 * give such a program arguments of its own, so all get one setting through ctest's environment. */
#ifndef RTEST_FRAMEWORK_COLLECTOR_H
#define RTEST_FRAMEWORK_COLLECTOR_H

#include "framework/observer.h"
#include "os/process.h"

struct collector;

/* Starts a test's program once more, through its launchers. Returns whether it exits 0. */
struct starter {
    bool (*start)(void *context, struct launch *launch);
    void *context;
};

/* A test that ctest has finished. */
struct finished_test {
    const struct launch *launch;
    const struct observer *observer; /* which has read its output */
    const char *only_case;           /* that it runs, if that is known */
    bool output_is_cut;
    bool passed;
    size_t passed_rounds; /* under ctest's --repeat */
    struct starter starter;
};

struct collected {
    const char *report;  /* or NULL */
    bool report_was_due; /* only an early end would explain its absence */
    bool never_begins;   /* started again, the program also left before its framework ran */
    bool lacks_a_round;  /* it left fewer reports than it had rounds */
};

struct collector_type {
    /* Changes ctest's environment. `scratch` is a prefix for file names. */
    struct collector *(*open)(struct arena *arena, struct launch *ctest, const char *scratch);
    /* Optional, for a framework whose console names no case. Whether that change would reach the
     * program of a test. */
    bool (*reaches)(const struct launch *ctest, const struct launch *launch);
    /* Announces a test before ctest starts. `launch` must outlive the collector. */
    void (*expect)(struct collector *collector, const struct launch *launch);
    /* Optional. Says that a test has ended, or will not run. It may be said again. */
    void (*end)(struct collector *collector, const struct launch *launch);
    /* Optional. Puts new reports out of the way of later tests. Call it after `end`. */
    void (*sweep)(struct collector *collector);
    /* Optional, while ctest runs. The test's report, or NULL if another may have written it. */
    const char *(*peek)(struct collector *collector, const struct launch *launch);
    /* When ctest is over. Each report is given out once. */
    struct collected (*collect)(struct collector *collector, const struct finished_test *test);
};

#endif
