#include "job/ctest_limits.h"

#include "os/fs.h"
#include "os/path.h"

/* Why ctest would do something else in a stand-in than in its own tree, or NULL. */
static const char *find_obstacle(const struct plan *plan)
{
    const struct ctest_command *command = &plan->command.ctest;
    const struct ctest_test *unscaled = NULL;
    struct map by_name = {0};
    if (command->writes_records || command->lists_in_place)
        return "its options use the files of the tree";
    if (command->resource_spec && !path_is_absolute(command->resource_spec))
        return "its resource spec has a relative path";
    if (plan->suite.tree.unsupported)
        return str_concat(plan->arena, "the tree has ", plan->suite.tree.unsupported, "");
    VEC_EACH (test, &plan->suite.tests) {
        const struct ctest_test *namesake = map_get(&by_name, test->name);
        unscaled = namesake && namesake->timeout != test->timeout ? test : unscaled;
        map_put(plan->arena, &by_name, test->name, test);
    }
    return unscaled ? str_concat(plan->arena, "two tests are called ", unscaled->name, "") : NULL;
}

void ctest_limits_prepare(struct run *run)
{
    struct plan *plan = &run->plan;
    struct arena *arena = plan->arena;
    ctest_timeout_list timeouts = {0};
    if (plan->limiter.factor == 1)
        return;
    VEC_EACH (test, &plan->suite.tests) {
        if (test->timeout > 0)
            VEC_PUSH(arena, &timeouts,
                     (struct ctest_timeout){test->name, test->timeout * plan->limiter.factor});
        if (str_starts(str_or(test->unsupported, ""), "TIMEOUT_AFTER_"))
            notes_add(&run->totals->notes, NOTE_UNSCALED, test->name);
    }
    if (timeouts.count == 0)
        return;

    const char *folder =
        str_concat(arena, workspace_scratch(plan->pool.workspace, arena), "-tree", "");
    const char *obstacle = find_obstacle(plan);
    struct error err;
    if (!obstacle &&
        !(fs_make_directories(folder, &err) &&
          ctest_tree_make_stand_in(arena, plan->command.ctest.directory, folder, &timeouts, &err)))
        obstacle = err.message;
    if (obstacle)
        event_note(run->sink,
                   "--timeout-factor cannot change a TIMEOUT in run '%s', since real ctest runs it "
                   "and %s; without that it could",
                   plan->spec->name, obstacle);
    else
        plan->stand_in = folder;
}

void ctest_limits_pass(const struct plan *plan, struct launch *launch)
{
    struct arena *arena = plan->arena;
    double limit = plan->limiter.factor == 1 ? 0 : plan_ctests_default_limit(plan);
    if (limit > 0)
        ctest_add_option(arena, &launch->argv, "--timeout",
                         str_format(arena, "%f", limit * plan->limiter.factor));
    if (plan->stand_in)
        ctest_add_option(arena, &launch->argv, "--test-dir", plan->stand_in);
}
