#include "discover/tests.h"

bool discover_tests(struct arena *arena, struct ctest_suite *suite, struct error *err)
{
    return ctest_list(arena, &suite->lister, &suite->tests, err) ||
           FAIL_CONTEXT(err, "cannot list ctest's tests");
}

const char *discover_need_for_ctest(struct arena *arena, struct ctest_suite *suite)
{
    const struct ctest_command *command = suite->lister.command;
    suite->tree = ctest_tree_read(arena, command->directory);
    if (command->unsupported || suite->tree.unsupported)
        return str_or(command->unsupported, suite->tree.unsupported);
    VEC_EACH (test, &suite->tests) {
        if (test->unsupported)
            return str_format(arena, "the property %s of %s", test->unsupported, test->name);
        /* ctest refuses a second spec. */
        if (test->generated_spec && (command->resource_spec || suite->tree.resource_spec))
            return str_format(arena, "the resource spec of %s beside another", test->name);
        if (test->command.count == 0 && test->depends.count > 0)
            return str_format(arena, "%s, whose program another test may build", test->name);
        /* Versions of ctest disagree on which of the two wins. */
        if (test->timeout == 0 && command->timeout > 0)
            return str_format(arena, "--timeout beside the TIMEOUT of 0 of %s", test->name);
    }
    ctest_number_list all;
    struct error ignored;
    if (suite->tree.needs_config && ctest_list_numbers(arena, &suite->lister, &all, &ignored) &&
        all.count != suite->tests.count)
        return "tests that need another -C";
    return NULL;
}

bool discover_deselected_tests(struct arena *arena, const struct ctest_suite *suite,
                               ctest_test_list *out, struct error *err)
{
    const struct ctest_command *command = suite->lister.command;
    struct ctest_command everything = {.directory = command->directory};
    if (command->config) {
        VEC_PUSH(arena, &everything.selection, "-C");
        VEC_PUSH(arena, &everything.selection, command->config);
    }
    struct ctest_suite all = {.lister = suite->lister};
    all.lister.command = &everything;
    *out = (ctest_test_list){0};
    if (command->selection.count == everything.selection.count)
        return true;
    if (!discover_tests(arena, &all, err))
        return false;
    size_t next = 0;
    VEC_EACH (test, &all.tests) {
        if (next < suite->tests.count && str_equal(test->name, suite->tests.items[next].name))
            next++;
        else
            VEC_PUSH(arena, out, *test);
    }
    return true;
}
