/* fs_glob. */
#include <glob.h>

#include "os/fs.h"
#include "os/path.h"

str_list fs_glob(struct arena *arena, const char *directory, const char *pattern)
{
    str_list paths = {0};
    glob_t found;
    if (glob(path_join(arena, fs_glob_literal(arena, directory), pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            VEC_PUSH(arena, &paths, str_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}
