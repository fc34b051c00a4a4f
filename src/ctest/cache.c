#include "ctest/cache.h"

#include "os/fs.h"
#include "os/path.h"

#define CACHE_FILE "CMakeCache.txt"

const char *cache_find_top(struct arena *arena, const char *directory)
{
    for (; !fs_is_file(path_join(arena, directory, CACHE_FILE));
         directory = path_parent(arena, directory))
        if (path_is_root(directory) || str_equal(directory, "."))
            return NULL;
    return directory;
}

/* An entry is a line "NAME:TYPE=VALUE". */
const char *cache_value(struct arena *arena, const char *top, const char *name)
{
    const char *text = str_or(fs_read_or_null(arena, path_join(arena, top, CACHE_FILE)), "");
    const char *entry =
        strstr(str_concat(arena, "\n", text, ""), str_concat(arena, "\n", name, ":"));
    const char *value = entry ? strchr(entry, '=') : NULL;
    return value ? str_slice(arena, value + 1, strcspn(value + 1, "\n")) : NULL;
}

/* Some projects set the list whatever the generator, and the others then ignore it. */
str_list cache_configurations(struct arena *arena, const char *top)
{
    const char *generator = str_or(cache_value(arena, top, "CMAKE_GENERATOR"), "");
    return strstr(generator, "Multi-Config") || str_starts(generator, "Visual Studio") ||
                   str_equal(generator, "Xcode")
               ? str_split(arena, cache_value(arena, top, "CMAKE_CONFIGURATION_TYPES"), ";")
               : (str_list){0};
}
