#include "framework/gtest/mark.h"

#include "os/env.h"
#include "os/fs.h"
#include "os/writer.h"

#define UNTOUCHED "untouched"

static const char *path_of(struct arena *arena, const char *scratch)
{
    return str_concat(arena, scratch, ".mark", "");
}

bool gtest_mark_place(struct arena *arena, struct launch *launch, const char *scratch,
                      struct error *err)
{
    env_set(arena, &launch->env, GTEST_MARK_VARIABLE, path_of(arena, scratch));
    return writer_write_file(path_of(arena, scratch), UNTOUCHED, err);
}

enum gtest_mark gtest_mark_read(struct arena *arena, const char *scratch)
{
    const char *text = fs_read_or_null(arena, path_of(arena, scratch));
    return !text                        ? GTEST_MARK_ABSENT
           : str_equal(text, UNTOUCHED) ? GTEST_MARK_UNTOUCHED
                                        : GTEST_MARK_RUNNING;
}
