/* Discovers a ctest command's tests, and whether rtest can start them itself. */
#ifndef RTEST_DISCOVER_TESTS_H
#define RTEST_DISCOVER_TESTS_H

#include "ctest/listing.h"
#include "ctest/tree.h"

struct ctest_suite {
    struct ctest_lister lister;
    ctest_test_list tests;
    struct ctest_tree tree; /* read by discover_need_for_ctest */
};

/* Lists the tests with `suite->lister`. */
bool discover_tests(struct arena *arena, struct ctest_suite *suite, struct error *err);

/* What only real ctest can do of the command, such as "--repeat"; NULL if there is nothing. */
const char *discover_need_for_ctest(struct arena *arena, struct ctest_suite *suite);

/* Says what to add if the command names no configuration and loses tests by that; else NULL. */
const char *discover_lack_of_config(struct arena *arena, struct ctest_suite *suite);

/* The tests of the tree that the command's selection leaves out. */
bool discover_deselected_tests(struct arena *arena, const struct ctest_suite *suite,
                               ctest_test_list *out, struct error *err);

#endif
