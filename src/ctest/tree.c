#include "ctest/tree.h"

#include <math.h>
#include <stdlib.h>

#include "base/path.h"
#include "os/fs.h"

#define TEST_FILE "CTestTestfile.cmake"
#define COST_FILE "Testing/Temporary/CTestCostData.txt"
#define CACHE_FILE "CMakeCache.txt"

enum {
    MOST_DIRECTORIES = 100000 /* in case subdirs() form a cycle */
};

/* These files are generated, with one call a line. */
static void scan_test_file(struct arena *arena, const char *directory, struct ctest_tree *tree,
                           str_list *pending)
{
    struct arena scratch = {0};
    const char *text = fs_read_or_null(&scratch, path_join(&scratch, directory, TEST_FILE));
    str_list lines = str_split(&scratch, text, "\n");
    VEC_EACH (raw, &lines) {
        const char *line = *raw + strspn(*raw, " \t");
        const char *child = str_after(line, "subdirs(");
        if (str_starts(line, "add_test(") || str_starts(line, "include("))
            tree->declarations++;
        tree->needs_config |= *line != '#' && strstr(line, "NOT_AVAILABLE");
        const char *spec = str_after(line, "set(CTEST_RESOURCE_SPEC_FILE \"");
        if (spec && str_ends(spec, "\")") && !strpbrk(spec, "$\\"))
            tree->resource_spec = str_slice(arena, spec, strlen(spec) - strlen("\")"));
        else if (*line != '#' && strstr(line, "CTEST_RESOURCE_SPEC_FILE"))
            tree->unsupported = "CTEST_RESOURCE_SPEC_FILE";
        if (child && pending->count < MOST_DIRECTORIES) {
            bool quoted = *child == '"';
            child =
                str_slice(&scratch, child + quoted, strcspn(child + quoted, quoted ? "\"" : ")"));
            VEC_PUSH(arena, pending, path_join(arena, directory, child));
        }
    }
    arena_free(&scratch);
}

static struct ctest_tree scan_tree(struct arena *arena, const char *directory, const char *except)
{
    struct ctest_tree tree = {0};
    str_list pending = {0};
    VEC_PUSH(arena, &pending, directory);
    for (size_t i = 0; i < pending.count; i++)
        if (!str_equal(pending.items[i], except))
            scan_test_file(arena, pending.items[i], &tree, &pending);
    return tree;
}

static const char *read_in(struct arena *arena, const char *directory, const char *name)
{
    return str_format(arena, "\n%s",
                      str_or(fs_read_or_null(arena, path_join(arena, directory, name)), ""));
}

struct ctest_tree ctest_tree_read(struct arena *arena, const char *directory)
{
    static const char *const hooks[] = {"ctest_custom_pre_test", "ctest_custom_post_test",
                                        "ctest_custom_tests_ignore", "include("};
    struct ctest_tree tree = scan_tree(arena, directory, NULL);
    const char *custom = str_concat(arena, read_in(arena, directory, "CTestCustom.cmake"), "",
                                    read_in(arena, directory, "CTestCustom.ctest"));
    custom = str_lower(arena, custom);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (strstr(custom, hooks[i]))
            tree.unsupported = "CTestCustom.cmake";
    tree.may_ignore_tests = strstr(custom, "_ignore") || strstr(custom, "include(");

    const char *settings = str_concat(arena, read_in(arena, directory, "CTestConfiguration.ini"),
                                      "", read_in(arena, directory, "DartConfiguration.tcl"));
    const char *timeout = strstr(settings, "\nTimeOut:");
    if (timeout)
        tree.default_timeout = strtod(timeout + strlen("\nTimeOut:"), NULL);
    return tree;
}

str_list ctest_tree_emulators(struct arena *arena, const char *directory)
{
    static const char *const entries[] = {"\nCMAKE_TEST_LAUNCHER:",
                                          "\nCMAKE_CROSSCOMPILING_EMULATOR:"};
    while (!fs_is_file(path_join(arena, directory, CACHE_FILE)) &&
           fs_is_file(path_join(arena, path_parent(arena, directory), TEST_FILE)) &&
           !str_equal(directory, "/"))
        directory = path_parent(arena, directory);
    const char *cache = read_in(arena, directory, CACHE_FILE);
    str_list emulators = {0};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *value = strchr(str_or(strstr(cache, entries[i]), ""), '=');
        if (value)
            VEC_PUSH(arena, &emulators, str_slice(arena, value + 1, strcspn(value + 1, "\r\n")));
    }
    return emulators;
}

/* A line is "NAME RUNS SECONDS", and a name may hold spaces. The failed tests follow a "---". */
struct map ctest_tree_costs(struct arena *arena, const char *directory)
{
    struct map costs = {0};
    const str_list lines = str_split(arena, read_in(arena, directory, COST_FILE), "\r\n");
    for (size_t i = 0; i < lines.count && !str_equal(lines.items[i], "---"); i++) {
        const char *line = lines.items[i];
        const char *last = strrchr(line, ' ');
        size_t length = last ? (size_t)(last - line) : 0;
        while (length > 0 && line[--length] != ' ')
            continue;
        double seconds = last ? strtod(last, NULL) : 0;
        if (length > 0 && seconds > 0 && isfinite(seconds))
            map_put(arena, &costs, str_slice(arena, line, length),
                    arena_copy(arena, &seconds, sizeof seconds));
    }
    return costs;
}

const char *ctest_tree_above(struct arena *arena, const char *directory)
{
    const char *top = NULL;
    for (const char *at = directory; !str_equal(at, "/") && !str_equal(at, ".");) {
        at = path_parent(arena, at);
        if (fs_is_file(path_join(arena, at, TEST_FILE)))
            top = at;
        else if (top)
            break;
    }
    return top && scan_tree(arena, top, directory).declarations > 0 ? top : NULL;
}

const char *ctest_tree_find(struct arena *arena)
{
    static const char *const patterns[] = {TEST_FILE, "build/" TEST_FILE, "*/" TEST_FILE,
                                           "*/*/" TEST_FILE, "build*/*/*/" TEST_FILE};
    const char *newest = NULL;
    for (size_t i = 0; i < COUNT_OF(patterns) && !newest; i++) {
        const str_list files = fs_glob(arena, ".", patterns[i]);
        VEC_EACH (file, &files)
            newest = !newest || fs_modified(*file) > fs_modified(newest) ? *file : newest;
    }
    return newest ? path_parent(arena, path_join(arena, ".", newest)) : NULL;
}
