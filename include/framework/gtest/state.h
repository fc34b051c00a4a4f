/* A GoogleTest observer's state: observer.c fills it while the process runs, and conclude.c reads
 * it afterwards. */
#ifndef RTEST_FRAMEWORK_GTEST_STATE_H
#define RTEST_FRAMEWORK_GTEST_STATE_H

#include "base/lines.h"
#include "framework/gtest/console.h"

/* What a set-up or a tear-down reported. */
struct gtest_phase {
    struct outcome outcome;
    const char *suite; /* NULL for a global environment */
    bool is_set_up;
    bool is_harmless; /* its suite or its program passed, so it was no failure */
};

/* A case that ended with passed=0, and so either failed or skipped. */
struct gtest_unpassed {
    struct outcome outcome;
    const struct gtest_phase *set_up; /* what its suite's set-up said, or NULL */
    bool announced;                   /* told as a provisional failure */
    bool resolved;                    /* its status is known */
    struct gtest_unpassed *next_twin;
};

struct gtest_state {
    struct observer base;
    struct arena *arena;
    struct arena scratch;
    struct gtest_console console;

    VEC(struct buffer) greetings; /* the first bytes of each connection */
    size_t trusted;               /* the connection that was first to start a program */
    bool has_stream;
    bool has_second_stream; /* another connection claimed to be the program too */
    struct buffer unread;
    struct lines stream;

    struct buffer suite; /* empty between suites */
    bool suite_has_started_cases;
    struct buffer case_name;
    struct outcome current;
    size_t iterations;
    size_t round;
    VEC(struct gtest_unpassed *) unpassed;
    size_t first_unpassed_of_suite;
    VEC(struct gtest_phase *) phases;
    bool program_ended;
    bool program_passed;
    bool shows_caught_crash;
    bool has_forked; /* events came after the end, from a forked child that returned */
};

/* Tells a skip, with the best reason that there is. */
void gtest_tell_skip(struct gtest_state *state, struct outcome outcome, const char *fallback);

#endif
