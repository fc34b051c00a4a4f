#include "command/rtest_call.h"

#include "os/fs.h"
#include "os/path.h"

#define SCRIPT_NAME "rtest.py"
#define SCRIPT_MARK "Starts rtest in the place of ROCm's test driver."

/* ROCm's own drivers have the same names. */
static bool is_script(const struct launch *launch, const char *path)
{
    struct arena scratch = {0};
    bool is_marked =
        str_ends(path, SCRIPT_NAME) &&
        strstr(str_or(fs_read_or_null(&scratch, path_join(&scratch, launch->directory, path)), ""),
               SCRIPT_MARK);
    arena_free(&scratch);
    return is_marked;
}

size_t rtest_call_options(const struct launch *launch)
{
    const str_list *argv = &launch->argv;
    if (!launch->path || argv->count == 0)
        return 0;
    const char *name = path_base(launch->path);
    if (path_is_program(name, "rtest"))
        return argv->count == 1 || *argv->items[1] == '-' ? 1
               : str_equal(argv->items[1], "run")         ? 2
                                                          : 0;
    if (str_starts(name, "python"))
        return argv->count > 1 && is_script(launch, argv->items[1]) ? 2 : 0;
    return is_script(launch, launch->path) ? 1 : 0;
}
