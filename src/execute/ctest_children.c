#include "execute/ctest_children.h"

#include "os/path.h"

/* Seconds by which a test's process may follow its progress line. */
static const double LINE_DELAY = 0.5;

/* A script of the same name may have started it. */
process_id ctest_children_find_parent(const member_list *members, const char *name,
                                      const running_test_list *tests)
{
    bool may_be_test = false;
    VEC_EACH (test, tests)
        may_be_test |= path_is_program(test->program, name);
    process_id ctest = 0;
    VEC_EACH (member, members)
        if (member_runs(member, name) && (!ctest || (member->parent == ctest && !may_be_test)))
            ctest = member->pid;
    return ctest;
}

static int compare_ages(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->age != b->age ? COMPARE(b->age, a->age) : COMPARE(a->pid, b->pid);
}

/* The children start in the order of the tests' lines. That pairs them only if none is missing: a
 * test runs on after its process has exited, while something holds its output open. With a
 * `program`, only the tests and the children of that program are counted. */
static void pair_in_order(const member_list *members, process_id ctest, running_test_list *tests,
                          const char *program)
{
    struct arena scratch = {0};
    VEC(struct running_test *) unpaired = {0};
    member_list children = {0};
    VEC_EACH (test, tests)
        if (!test->process.pid && (!program || path_is_program(test->program, program)))
            VEC_PUSH(&scratch, &unpaired, test);
    VEC_EACH (member, members) {
        bool is_free = member->parent == ctest && (!program || member_runs(member, program));
        VEC_EACH (test, tests)
            is_free &= test->process.pid != member->pid;
        if (is_free)
            VEC_PUSH(&scratch, &children, *member);
    }
    VEC_SORT(&children, compare_ages);
    bool fits = children.count == unpaired.count;
    for (size_t i = 0; fits && i < unpaired.count; i++)
        fits = children.items[i].age > unpaired.items[i]->age - LINE_DELAY;
    for (size_t i = 0; fits && i < unpaired.count; i++)
        unpaired.items[i]->process = children.items[i];
    arena_free(&scratch);
}

void ctest_children_pair(const member_list *members, process_id ctest, running_test_list *tests)
{
    pair_in_order(members, ctest, tests, NULL);
    VEC_EACH (test, tests)
        if (!test->process.pid)
            pair_in_order(members, ctest, tests, test->program);
}
