#include "testset/directory.h"

#include "os/fs.h"
#include "os/path.h"

static bool starts_with_dot_slash(const run_list *runs)
{
    VEC_EACH (run, runs)
        if (str_starts(run->command, "./"))
            return true;
    return false;
}

static str_list candidates(struct arena *arena, const struct testset *testset,
                           const struct directory_hints *hints, const run_list *runs)
{
    str_list places = {0};
    const char *named = xml_attribute(testset->root, "directory");
    if (hints->test_dir || named) {
        VEC_PUSH(arena, &places,
                 hints->test_dir ? hints->test_dir
                                 : path_join(arena, path_parent(arena, testset->path), named));
        return places;
    }
    const char *type = hints->debug ? "debug" : "release";
    const char *here = fs_absolute(arena, hints->origin);
    bool has_testset = fs_is_file(path_join(arena, here, TESTSET_DEFAULT_FILE));
    const char *install = str_or(hints->install_dir, path_join(arena, hints->origin, "build"));
    const char *typed = path_join(arena, install, type);
    if (str_ends(here, "staging") && has_testset)
        VEC_PUSH(arena, &places, here);
    VEC_PUSH(arena, &places, path_join(arena, typed, "clients/staging"));
    VEC_PUSH(arena, &places, path_join(arena, typed, "test"));
    /* rocWMMA and hipTensor have <install>/test, but name their programs from <install>. */
    if (!starts_with_dot_slash(runs))
        VEC_PUSH(arena, &places, path_join(arena, install, "test"));
    VEC_PUSH(arena, &places, install);
    /* rocBLAS-Examples is run from inside its build. */
    if (str_ends(here, type) && has_testset)
        VEC_PUSH(arena, &places, here);
    return places;
}

char *directory_find(struct arena *arena, const struct testset *testset,
                     const struct directory_hints *hints, const run_list *runs, struct error *err)
{
    str_list places = candidates(arena, testset, hints, runs);
    VEC_EACH (place, &places)
        if (fs_is_directory(*place))
            return fs_absolute(arena, *place);
    error_write(err, "Could not determine a valid test directory. Checked %s.%s",
                str_join(arena, &places, ", "),
                places.count > 1 ? " Name yours with --test_dir or <testset directory>." : "");
    return NULL;
}
