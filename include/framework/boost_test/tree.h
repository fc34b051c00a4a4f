/* A program's test tree, and the cases in it that --run_test takes. A listing ignores that option,
 * so the rules of Boost.Test are applied here. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_TREE_H
#define RTEST_FRAMEWORK_BOOST_TEST_TREE_H

#include "framework/catalog.h"

/* The module, a suite or a case. Units refer to each other by their positions in the tree. */
struct boost_unit {
    const char *name; /* without those of its suites */
    str_list labels;
    size_t expected_failures;
    size_t parent;
    size_t end; /* the units from this one up to there are those inside it */
    index_list needs;
    bool is_case;
    bool is_enabled;
};

/* The module comes first, and each suite before what it holds. */
typedef VEC(struct boost_unit) boost_tree;

/* Reads what --list_content=DOT writes. The tree is empty unless the text is a whole listing. */
boost_tree boost_tree_read(struct arena *arena, const char *text);

/* Changes `is_enabled` as these values of --run_test do. */
void boost_tree_filter(struct arena *arena, const boost_tree *tree, const str_list *filters);

#endif
