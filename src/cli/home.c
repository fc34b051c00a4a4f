#include "cli/home.h"

#include "cli/project.h"
#include "ctest/cache.h"
#include "journal/state.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/git.h"
#include "os/path.h"
#include "os/process_tree.h"
#include "testset/testset.h"

/* The nearest directory that has `name`, from `here` up to the top of the git checkout; or NULL.
 * Outside a checkout nothing says where the project ends, and a testset is a list of commands to
 * run. So a file further up, as in /tmp, is not trusted. */
static const char *nearest_with(struct arena *arena, const char *here, const char *name)
{
    const char *top = str_or(git_checkout_of(arena, here), here);
    for (;; here = path_parent(arena, here)) {
        /* A broken link is an error to report, and no reason to take another project's file. */
        const char *path = path_join(arena, here, name);
        if (fs_exists(path) || fs_is_link(path))
            return here;
        if (str_equal(here, top))
            return NULL;
    }
}

void home_find(struct arena *arena, struct arguments *arguments)
{
    const char *here = fs_working_directory(arena);
    const char *project = nearest_with(arena, here, TESTSET_DEFAULT_FILE);
    bool names_its_tests =
        project_lacks_testset(arguments) || argument_given(arguments, OPTION_FILE);
    arguments->origin = project && !names_its_tests ? project : here;

    /* Without a testset, a run keeps its state where it is called, and later calls find that. */
    const char *keeper = project || names_its_tests
                             ? project
                             : nearest_with(arena, here, STATE_DEFAULT_DIRECTORY "/runs");
    /* An rtest that a test starts must not pass for the project's last run. */
    if (!keeper || env_own(PROCESS_TREE_VARIABLE))
        keeper = here;
    arguments->default_state =
        path_join(arena, path_between(arena, here, keeper), STATE_DEFAULT_DIRECTORY);
}

const char *home_way(struct arena *arena, const struct arguments *arguments)
{
    return path_between(arena, fs_working_directory(arena), arguments->origin);
}

const char *home_state_directory(const struct arguments *arguments)
{
    return str_or(argument_value(arguments, OPTION_STATE_DIR), arguments->default_state);
}

const char *home_testset(struct arena *arena, const struct arguments *arguments)
{
    return str_or(argument_value(arguments, OPTION_FILE),
                  path_join(arena, home_way(arena, arguments), TESTSET_DEFAULT_FILE));
}

bool home_is_build_chosen(const struct arguments *arguments)
{
    return argument_given(arguments, OPTION_DEBUG) ||
           argument_given(arguments, OPTION_INSTALL_DIR) ||
           argument_given(arguments, OPTION_TEST_DIR);
}

const char *home_other_tree(struct arena *arena, const struct arguments *arguments,
                            const char *directory)
{
    const char *own = cache_find_top(arena, fs_working_directory(arena));
    if (!own || !directory || path_is_inside(arguments->origin, own) ||
        home_is_build_chosen(arguments))
        return NULL;
    const char *tested = str_or(cache_find_top(arena, directory), directory);
    return path_is_inside(tested, own) || path_is_inside(own, tested) ? NULL : own;
}

void home_move_paths(struct arena *arena, struct arguments *arguments, const char *from,
                     const char *to)
{
    static const enum option_id ids[] = {OPTION_FILE, OPTION_INSTALL_DIR, OPTION_TEST_DIR};
    for (size_t i = 0; i < COUNT_OF(ids) && !str_equal(from, to); i++) {
        const char *path = argument_value(arguments, ids[i]);
        if (!path || path_is_absolute(path))
            continue;
        /* A testset may be a link, and its paths then start where the link is. */
        path = path_join(arena, from, path);
        const char *parent = fs_absolute(arena, path_parent(arena, path));
        arguments->values[ids[i]] = (str_list){0};
        VEC_PUSH(arena, &arguments->values[ids[i]],
                 path_between(arena, to, path_join(arena, parent, path_base(path))));
    }
}

void home_repeat(struct arena *arena, const struct arguments *arguments, const enum option_id *ids,
                 size_t count, str_list *words)
{
    struct arguments moved = *arguments;
    home_move_paths(arena, &moved, fs_working_directory(arena), arguments->origin);
    arguments_repeat(arena, &moved, ids, count, words);
}
