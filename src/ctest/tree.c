#include "ctest/tree.h"

#include <math.h>
#include <stdlib.h>

#include "ctest/cache.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

#define TEST_FILE "CTestTestfile.cmake"
#define COST_FILE "Testing/Temporary/CTestCostData.txt"
#define CACHE_FILE "CMakeCache.txt"

enum {
    MOST_DIRECTORIES = 100000 /* in case subdirs() form a cycle */
};

struct scan {
    struct arena *arena;
    struct ctest_tree tree;
    str_list pending;         /* directories */
    struct map *declarations; /* to fill, or NULL */
};

/* The first argument of a call: in quotes, in brackets or bare. */
static char *first_argument(struct arena *arena, const char *text)
{
    size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text == '"')
        return str_slice(arena, text + 1, strcspn(text + 1, "\""));
    if (*text != '[' || text[level + 1] != '[')
        return str_slice(arena, text, strcspn(text, " )"));
    const char *start = text + level + 2;
    const char *end = strstr(start, str_format(arena, "]%.*s]", (int)level, text + 1));
    return str_slice(arena, start, end ? (size_t)(end - start) : strlen(start));
}

static void scan_line(struct scan *scan, const char *directory, struct ctest_declaration place,
                      const char *line)
{
    struct arena *arena = scan->arena;
    struct ctest_tree *tree = &scan->tree;
    const char *test = str_after(line, "add_test(");
    const char *child = str_after(line, "subdirs(");
    const char *spec = str_after(line, "set(CTEST_RESOURCE_SPEC_FILE \"");
    tree->declarations += test || str_starts(line, "include(");
    tree->needs_config |= *line != '#' && strstr(line, "NOT_AVAILABLE");
    if (test && scan->declarations)
        map_put(arena, scan->declarations, first_argument(arena, test),
                arena_copy(arena, &place, sizeof place));
    if (spec && str_ends(spec, "\")") && !strpbrk(spec, "$\\"))
        tree->resource_spec = str_slice(arena, spec, strlen(spec) - strlen("\")"));
    else if (*line != '#' && strstr(line, "CTEST_RESOURCE_SPEC_FILE"))
        tree->unsupported = "CTEST_RESOURCE_SPEC_FILE";
    if (child && scan->pending.count < MOST_DIRECTORIES)
        VEC_PUSH(arena, &scan->pending, path_join(arena, directory, first_argument(arena, child)));
}

/* These files are generated, with one call a line. */
static void scan_test_file(struct scan *scan, const char *directory)
{
    struct arena scratch = {0};
    struct ctest_declaration place = {path_join(scan->arena, directory, TEST_FILE), 1};
    for (char *line = fs_read_or_null(&scratch, place.file), *end; line; place.line++) {
        if ((end = strchr(line, '\n')))
            *end++ = '\0';
        scan_line(scan, directory, place, line + strspn(line, " \t"));
        line = end;
    }
    arena_free(&scratch);
}

static struct ctest_tree scan_tree(struct arena *arena, const char *directory, const char *except,
                                   struct map *declarations)
{
    struct scan scan = {arena, .declarations = declarations};
    VEC_PUSH(arena, &scan.pending, directory);
    for (size_t i = 0; i < scan.pending.count; i++)
        if (!str_equal(scan.pending.items[i], except))
            scan_test_file(&scan, scan.pending.items[i]);
    return scan.tree;
}

struct map ctest_tree_declarations(struct arena *arena, const char *directory)
{
    struct map declarations = {0};
    scan_tree(arena, directory, NULL, &declarations);
    return declarations;
}

static const char *read_in(struct arena *arena, const char *directory, const char *name)
{
    return str_format(arena, "\n%s",
                      str_or(fs_read_or_null(arena, path_join(arena, directory, name)), ""));
}

double ctest_tree_default_timeout(struct arena *arena, const char *directory)
{
    const char *settings =
        str_concat(arena, "\n", read_in(arena, directory, "CTestConfiguration.ini"),
                   read_in(arena, directory, "DartConfiguration.tcl"));
    const char *timeout = strstr(settings, "\nTimeOut:");
    return timeout ? strtod(timeout + strlen("\nTimeOut:"), NULL) : 0;
}

struct ctest_tree ctest_tree_read(struct arena *arena, const char *directory)
{
    static const char *const hooks[] = {"ctest_custom_pre_test", "ctest_custom_post_test",
                                        "ctest_custom_tests_ignore", "include("};
    struct ctest_tree tree = scan_tree(arena, directory, NULL, NULL);
    const char *custom = str_concat(arena, read_in(arena, directory, "CTestCustom.cmake"), "",
                                    read_in(arena, directory, "CTestCustom.ctest"));
    custom = str_lower(arena, custom);
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (strstr(custom, hooks[i]))
            tree.unsupported = "CTestCustom.cmake";
    tree.may_ignore_tests = strstr(custom, "_ignore") || strstr(custom, "include(");
    return tree;
}

str_list ctest_tree_emulators(struct arena *arena, const char *directory)
{
    static const char *const entries[] = {"CMAKE_TEST_LAUNCHER", "CMAKE_CROSSCOMPILING_EMULATOR"};
    while (!fs_is_file(path_join(arena, directory, CACHE_FILE)) &&
           fs_is_file(path_join(arena, path_parent(arena, directory), TEST_FILE)) &&
           !path_is_root(directory))
        directory = path_parent(arena, directory);
    str_list emulators = {0};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *value = cache_value(arena, directory, entries[i]);
        if (value)
            VEC_PUSH(arena, &emulators, value);
    }
    return emulators;
}

/* A line is "NAME RUNS SECONDS", and a name may hold spaces. The failed tests follow a "---". */
struct map ctest_tree_costs(struct arena *arena, const char *directory)
{
    struct map costs = {0};
    const str_list lines = str_split(arena, read_in(arena, directory, COST_FILE), "\n");
    for (size_t i = 0; i < lines.count && !str_equal(lines.items[i], "---"); i++) {
        const char *line = lines.items[i];
        const char *last = strrchr(line, ' ');
        size_t length = last ? (size_t)(last - line) : 0;
        while (length > 0 && line[--length] != ' ')
            continue;
        double seconds = last ? strtod(last, NULL) : 0;
        if (length > 0 && seconds > 0 && seconds < HUGE_VAL)
            map_put(arena, &costs, str_slice(arena, line, length),
                    arena_copy(arena, &seconds, sizeof seconds));
    }
    return costs;
}

const char *ctest_tree_above(struct arena *arena, const char *directory)
{
    const char *top = NULL;
    for (const char *at = directory; !path_is_root(at) && !str_equal(at, ".");) {
        at = path_parent(arena, at);
        if (fs_is_file(path_join(arena, at, TEST_FILE)))
            top = at;
        else if (top)
            break;
    }
    return top && scan_tree(arena, top, directory, NULL).declarations > 0 ? top : NULL;
}

const char *ctest_tree_find(struct arena *arena, const char *directory)
{
    static const char *const patterns[] = {TEST_FILE, "build/" TEST_FILE, "*/" TEST_FILE,
                                           "*/*/" TEST_FILE, "build*/*/*/" TEST_FILE};
    const char *newest = NULL;
    for (size_t i = 0; i < COUNT_OF(patterns) && !newest; i++) {
        const str_list files = fs_glob(arena, directory, patterns[i]);
        VEC_EACH (file, &files)
            newest = !newest || fs_modified(*file) > fs_modified(newest) ? *file : newest;
    }
    return newest ? path_parent(arena, path_join(arena, ".", newest)) : NULL;
}

bool ctest_tree_is_writable(struct arena *arena, const char *directory)
{
    const char *path = path_join(arena, directory, "Testing/Temporary");
    while (!fs_exists(path) && !path_is_root(path))
        path = path_parent(arena, path);
    return fs_is_writable(path);
}

static const char *cmake_quote(struct arena *arena, const char *text)
{
    struct buffer quoted = buffer_new(arena);
    buffer_add_char(&quoted, '"');
    for (; *text; text++) {
        buffer_add(&quoted, strchr("\\\"$", *text) ? "\\" : "");
        buffer_add_char(&quoted, *text);
    }
    buffer_add_char(&quoted, '"');
    return quoted.data;
}

bool ctest_tree_make_stand_in(struct arena *arena, const char *directory, const char *folder,
                              const ctest_timeout_list *timeouts, struct error *err)
{
    static const char *const custom[] = {"CTestCustom.cmake", "CTestCustom.ctest"};
    for (size_t i = 0; i < COUNT_OF(custom); i++) {
        const char *own = path_join(arena, directory, custom[i]);
        const char *copy = path_join(arena, folder, custom[i]);
        if (!fs_is_file(own))
            fs_remove(copy);
        else if (!writer_copy_file(own, copy, err))
            return false;
    }
    /* Another job may be reading the file. */
    struct writer *out = writer_replace(path_join(arena, folder, TEST_FILE), err);
    if (!out)
        return false;
    writer_printf(out, "subdirs(%s)\n", cmake_quote(arena, directory));
    VEC_EACH (timeout, timeouts)
        writer_printf(out, "set_tests_properties(%s PROPERTIES TIMEOUT %f)\n",
                      cmake_quote(arena, timeout->test), timeout->seconds);
    return writer_close(out, err);
}
