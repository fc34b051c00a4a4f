/* Finds the case that a name in a report or on the console stands for, among those that a process
 * is to run. */
#ifndef RTEST_FRAMEWORK_EXPECTED_CASES_H
#define RTEST_FRAMEWORK_EXPECTED_CASES_H

#include "base/map.h"
#include "framework/observer.h"

/* Zeroed but for the first two, it is ready. */
struct expected_cases {
    struct arena *arena;
    const struct expectation *expected;
    struct map by_name; /* trimmed; to an index_list of places in `expected->cases` */
    struct map by_squeezed_name;
    bool *has_started;
    size_t started;
};

/* The case's place in `expected->cases`, or CATALOG_NONE. `line` is 0 if it is unknown. Of twins,
 * it is the first that has not started. */
size_t expected_cases_find(struct expected_cases *self, const char *name, uint32_t line);

void expected_cases_start(struct expected_cases *self, size_t place);

/* A pass of the case at that place. */
struct outcome expected_cases_outcome(const struct expected_cases *self, size_t place);

/* How many of them the program has. */
size_t expected_cases_count(const struct expected_cases *self);

#endif
