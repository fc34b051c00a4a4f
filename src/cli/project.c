#include "cli/project.h"

#include "cli/category_run.h"
#include "cli/changes.h"
#include "cli/home.h"
#include "ctest/tree.h"
#include "format/shell.h"
#include "os/fs.h"
#include "os/path.h"
#include "testset/directory.h"

/* What to type in a directory without a testset. */
static const char *advise(struct arena *arena)
{
    bool is_project = fs_exists("CMakeLists.txt") || fs_exists("CMakeCache.txt") ||
                      fs_exists("CTestTestfile.cmake") || fs_is_directory("build");
    const char *tree = is_project ? ctest_tree_find(arena, ".") : NULL;
    if (!tree && !fs_exists("CMakeLists.txt"))
        return "name a testset with -f, or see rtest --help";
    return str_format(
        arena,
        "%s:\n%s  rtest -j auto -- ctest --test-dir %s\nor write a testset for them:\n  rtest init",
        tree ? "run the project's tests without one"
             : "build the project, and run its tests without one",
        tree ? "" : "  cmake -B build && cmake --build build\n",
        shell_word_for_user(arena, str_or(tree, "build")));
}

/* -i and -g guide the search for the test directory, and a testset's `directory` leaves none. If
 * they mean another build, running this one would be green for the wrong programs. */
static bool check_search_options(struct arena *arena, const struct arguments *arguments,
                                 const struct testset *testset, struct error *err)
{
    const char *named = xml_attribute(testset->root, "directory");
    const char *install = argument_value(arguments, OPTION_INSTALL_DIR);
    if (!named || argument_given(arguments, OPTION_TEST_DIR))
        return true;
    const char *directory =
        fs_absolute(arena, path_join(arena, path_parent(arena, testset->path), named));
    const char *option = NULL;
    if (install && !path_is_inside(directory, fs_absolute(arena, install)))
        option = str_concat(arena, "-i ", install, "");
    else if (argument_given(arguments, OPTION_DEBUG) && !strstr(str_lower(arena, named), "debug"))
        option = "-g";
    return !option || FAIL(err,
                           "%s:%d: directory=\"%s\" fixes the test directory, so %s cannot choose "
                           "another; use --test_dir DIR",
                           testset->path, testset->root->line, named, option);
}

bool project_open(struct arena *arena, const struct arguments *arguments, const char *path,
                  struct project *out, struct error *err)
{
    *out = (struct project){.choice = {.sets = arguments->values[OPTION_TEST],
                                       .emulations = arguments->values[OPTION_EMULATION],
                                       .names = arguments->values[OPTION_NAME]}};
    const str_list *pairs = &arguments->values[OPTION_ARGUMENT];
    for (size_t i = 0; i + 1 < pairs->count; i += 2)
        VEC_PUSH(arena, &out->choice.arguments,
                 (struct variable){.name = pairs->items[i], .value = pairs->items[i + 1]});
    bool is_own = !path;
    path = str_or(path, home_testset(arena, arguments));
    if (is_own && !argument_given(arguments, OPTION_FILE) && !fs_exists(path) && !fs_is_link(path))
        return argument_given(arguments, OPTION_RERUN_FAILED) && !project_is_named(arguments)
                   ? FAIL(err, "--rerun-failed: there is no earlier run to take the command from")
                   : FAIL(err, "there is no %s here; %s", path, advise(arena));
    out->testset = testset_load(arena, path, err);
    return out->testset && (!is_own || check_search_options(arena, arguments, out->testset, err));
}

bool project_has_choice(const struct project *project)
{
    return !project->testset || project->choice.sets.count + project->choice.emulations.count > 0;
}

void project_find_directory(struct arena *arena, const struct arguments *arguments,
                            struct project *project, const run_list *runs)
{
    const struct directory_hints hints = {
        home_way(arena, arguments), argument_value(arguments, OPTION_TEST_DIR),
        argument_value(arguments, OPTION_INSTALL_DIR), argument_given(arguments, OPTION_DEBUG)};
    struct error not_found;
    project->directory = directory_find(arena, project->testset, &hints, runs, &not_found);
    project->no_directory = project->directory ? NULL : str_copy(arena, not_found.message);
}

bool project_choose(struct arena *arena, const struct arguments *arguments, struct project *project,
                    struct error *err)
{
    const struct testset *testset = project->testset;
    if (!project_has_choice(project) && testset->sets.count == 1)
        project->choice.sets = testset->sets;
    if (!project_has_choice(project))
        return FAIL(err, "choose a set with -t; %s has: %s", testset->path,
                    testset->sets.count ? str_join(arena, &testset->sets, ", ") : "none");
    if (!runs_resolve_sets(arena, testset, &project->choice, &project->sets, err) ||
        !runs_choose(arena, testset, &project->choice, NULL, &project->runs, err) ||
        !rules_choose(arena, testset, &project->sets, &project->rules, err))
        return false;

    /* The commands help to find the directory, and may then name it through a variable. */
    project_find_directory(arena, arguments, project, &project->runs);
    if (project->directory &&
        !runs_choose(arena, testset, &project->choice, project->directory, &project->runs, err))
        return false;
    const char *ref = argument_value(arguments, OPTION_CHANGED_SINCE);
    return !ref || changes_apply(arena, ref, project, err);
}

static bool refuse_testset_options(const struct arguments *arguments, struct error *err)
{
    static const enum option_id ids[] = {
        OPTION_TEST,  OPTION_EMULATION,   OPTION_NAME,     OPTION_FILE,         OPTION_ARGUMENT,
        OPTION_DEBUG, OPTION_INSTALL_DIR, OPTION_TEST_DIR, OPTION_CHANGED_SINCE};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        bool suits_category = ids[i] == OPTION_ARGUMENT || ids[i] == OPTION_TEST_DIR;
        if (argument_given(arguments, ids[i]) && (arguments->has_words || !suits_category))
            return FAIL(err, "--%s is for a testset, and cannot go with %s",
                        option_table[ids[i]].name,
                        arguments->has_words ? "-- COMMAND" : "--category");
    }
    return true;
}

static bool load_command(struct arena *arena, const struct arguments *arguments,
                         struct project *out, struct error *err)
{
    if (arguments->words.count == 0)
        return FAIL(err, "-- needs a command after it");
    if (!fs_is_directory(arguments->origin))
        return FAIL(err, "the command ran in %s, which is gone", arguments->origin);
    *out = (struct project){.directory = arguments->origin};
    VEC_PUSH(arena, &out->runs, run_spec_from_words(arena, &arguments->words));
    return true;
}

static bool load_runs(struct arena *arena, const struct arguments *arguments,
                      enum build_state state, struct project *out, struct error *err)
{
    const char *framework = argument_value(arguments, OPTION_FRAMEWORK);
    if (!project_lacks_testset(arguments) && framework)
        return FAIL(err,
                    "--framework is for -- COMMAND; in a testset, use <program framework=...>");
    if (!project_lacks_testset(arguments))
        return project_open(arena, arguments, NULL, out, err) &&
               project_choose(arena, arguments, out, err);
    if (arguments->has_words && argument_given(arguments, OPTION_CATEGORY))
        return FAIL(err, "--category makes its own call of ctest, and cannot go with -- COMMAND");
    if (!refuse_testset_options(arguments, err))
        return false;
    if (!arguments->has_words && state == BEFORE_BUILD)
        category_run_sketch(arena, arguments, out);
    else if (!(arguments->has_words ? load_command : category_run_load)(arena, arguments, out, err))
        return false;
    struct run_spec *run = VEC_LAST(&out->runs);
    run->has_no_framework = str_equal(framework, "none");
    return !framework || framework_parse(framework, &run->framework, err) ||
           argument_blame(OPTION_FRAMEWORK, err);
}

bool project_load_when(struct arena *arena, const struct arguments *arguments,
                       enum build_state state, struct project *out, struct error *err)
{
    str_list launcher = {0};
    if (!launcher_parse(arena, str_or(argument_value(arguments, OPTION_LAUNCHER), ""), &launcher,
                        err))
        return argument_blame(OPTION_LAUNCHER, err);
    if (!load_runs(arena, arguments, state, out, err))
        return false;
    VEC_EACH (run, &out->runs)
        str_list_append(arena, &run->launcher, &launcher);
    return true;
}

bool project_load(struct arena *arena, const struct arguments *arguments, struct project *out,
                  struct error *err)
{
    return project_load_when(arena, arguments, AFTER_BUILD, out, err);
}
