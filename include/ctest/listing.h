/* Asks real ctest which tests a command selects. */
#ifndef RTEST_CTEST_LISTING_H
#define RTEST_CTEST_LISTING_H

#include "ctest/command.h"
#include "ctest/test.h"

typedef VEC(struct ctest_test) ctest_test_list;

struct ctest_lister {
    struct supervisor *supervisor;
    const struct launch *launch;
    const struct ctest_command *command;
    const char *scratch; /* a directory that it may make */
    double time_limit;
};

/* In ctest's order, with the tests that fixtures pull in. */
bool ctest_list(struct arena *arena, const struct ctest_lister *lister, ctest_test_list *out,
                struct error *err);

struct ctest_number {
    size_t number; /* as -I counts */
    const char *name;
};

typedef VEC(struct ctest_number) ctest_number_list;

/* Writes a file for -I that selects the tests with kept[i], of those that ctest_list gave. The
 * tests that it hides are selected if `keeps_hidden`. */
bool ctest_write_numbers(struct arena *arena, const struct ctest_lister *lister,
                         const ctest_test_list *tests, const bool *kept, bool keeps_hidden,
                         const char *path, struct error *err);

/* The tests of ctest_list, and also those that a missing -C hides from it. */
bool ctest_list_numbers(struct arena *arena, const struct ctest_lister *lister,
                        ctest_number_list *out, struct error *err);

#endif
