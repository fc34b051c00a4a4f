/* The state of a watched ctest, which ctest_progress.c updates while it runs and ctest_judge.c
 * settles when it is over. */
#ifndef RTEST_RUN_CTEST_WATCHED_H
#define RTEST_RUN_CTEST_WATCHED_H

#include "framework/gtest/collector.h"
#include "run/foreground.h"
#include "run/reconcile.h"

/* ctest's JUnit file is the authority, but it comes only at the end. Its progress lines, which a
 * test can imitate, say what kind of failure it was, and stand in if the file never comes. */
struct watched {
    const struct program *program;
    struct watched *next_namesake;
    bool has_namesakes;
    bool started;
    bool has_progress;
    bool failed_before; /* under --repeat */
    size_t passed_rounds;
    bool reported_early;
    bool judged;
    bool ran_no_case;
    struct ctest_verdict progress;
    double began;
    double seconds;
    uint16_t lane;
};

struct watch {
    struct turn *turn;
    struct foreground process;
    struct gtest_collector *collector;
    struct lines lines;
    VEC(struct watched *) tests;
    struct map by_name;
    struct map by_number;
    VEC(struct watched *) lanes; /* the test that each of ctest's slots now runs, or NULL */
    size_t ctest_failures;

    /* The test that is being read from the JUnit file. */
    struct arena scratch;
    struct watched *current;
    struct hearing hearing;
    struct excerpt output;
    bool output_is_cut;
};

struct watched *watch_add_test(struct watch *watch, const struct program *program);
bool watched_runs_gtest(const struct watched *test);

void watch_report(struct watch *watch, const struct watched *test, const outcome_list *outcomes);
/* The test as one result. */
void watch_report_one(struct watch *watch, const struct watched *test, struct outcome outcome);

/* A lines_handler for what ctest prints; its context is the watch. */
void watch_read_progress(void *context, const char *text, size_t length);

/* Gives every test its results. `junit` is where ctest was to write, and `has_junit` whether it
 * did. */
void watch_conclude(struct watch *watch, const char *junit, bool has_junit);

#endif
