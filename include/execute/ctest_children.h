/* Finds which of real ctest's children is which test, since ctest does not say. */
#ifndef RTEST_EXECUTE_CTEST_CHILDREN_H
#define RTEST_EXECUTE_CTEST_CHILDREN_H

#include "os/process_tree.h"

struct running_test {
    const char *program;   /* the path that ctest starts */
    double age;            /* of its progress line, in seconds */
    struct member process; /* its id is 0 while it is unknown */
};

typedef VEC(struct running_test) running_test_list;

/* Among the members of its process tree. `name` is that of ctest's program. 0 if it is not there.
 */
process_id ctest_children_find_parent(const member_list *members, const char *name,
                                      const running_test_list *tests);

/* Sets the processes that it can be sure of. The tests are in the order of their starts. */
void ctest_children_pair(const member_list *members, process_id ctest, running_test_list *tests);

#endif
