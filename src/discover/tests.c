#include "discover/tests.h"

#include "ctest/cache.h"

bool discover_tests(struct arena *arena, struct ctest_suite *suite, struct error *err)
{
    return ctest_list(arena, &suite->lister, &suite->tests, err) ||
           FAIL_CONTEXT(err, "cannot list ctest's tests");
}

/* The tests that ctest will fail since they are of another configuration, and does not list. */
static size_t count_hidden(struct arena *arena, const struct ctest_suite *suite)
{
    ctest_number_list all;
    struct error ignored;
    if (!suite->tree.needs_config || !ctest_list_numbers(arena, &suite->lister, &all, &ignored))
        return 0;
    return all.count - MIN(all.count, suite->tests.count);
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
    return count_hidden(arena, suite) > 0 ? "tests that need another -C" : NULL;
}

/* How many tests the command would select with this -C. */
static size_t count_in(struct arena *arena, const struct ctest_suite *suite, const char *config)
{
    struct ctest_lister lister = suite->lister;
    struct ctest_command command = *lister.command;
    struct launch launch = *lister.launch;
    lister.command = &command;
    lister.launch = &launch;
    ctest_add_option(arena, &command.selection, "-C", config);
    ctest_add_option(arena, &launch.argv, "-C", config);
    ctest_number_list all;
    struct error ignored;
    return ctest_list_numbers(arena, &lister, &all, &ignored) ? all.count : 0;
}

/* ctest fails the tests that it knows to need a -C. But it passes without a word over those that
 * have CONFIGURATIONS, and over some that are discovered at test time. */
const char *discover_lack_of_config(struct arena *arena, struct ctest_suite *suite)
{
    const struct ctest_command *command = suite->lister.command;
    /* A dashboard has a configuration of its own. */
    if (command->config || command->writes_records)
        return NULL;
    const char *top = cache_find_top(arena, command->directory);
    const str_list known = top ? cache_configurations(arena, top) : (str_list){0};
    size_t lacking = 0;
    if (!top) {
        suite->tree = ctest_tree_read(arena, command->directory);
        lacking = count_hidden(arena, suite);
    }
    for (size_t i = 0; i < known.count && lacking == 0; i++) {
        size_t count = count_in(arena, suite, known.items[i]);
        lacking = count - MIN(count, suite->tests.count);
    }
    if (lacking == 0)
        return NULL;
    return str_format(arena, "ctest needs a configuration for %zu of its tests; %s %s", lacking,
                      command->preset ? "add a \"configuration\" to its preset, or give it -C and"
                                      : "give it -C and",
                      known.count > 0
                          ? str_concat(arena, "one of ", str_join(arena, &known, ", "), "")
                          : "the one that was built, such as Release");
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
