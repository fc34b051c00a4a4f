#include "framework/gtest/probe.h"

#include "framework/gtest/flags.h"
#include "framework/gtest/mark.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

struct gtest_probe gtest_probe(struct arena *arena, const struct starter *starter,
                               struct launch launch, bool by_listing, const char *directory)
{
    launch.argv = env_copy(arena, &launch.argv);
    launch.env = env_copy(arena, &launch.env);
    if (by_listing)
        gtest_set(arena, &launch, "list_tests", "1", true);
    else
        gtest_set(arena, &launch, "filter", "-*", false);
    gtest_set(arena, &launch, "output", str_format(arena, "xml:%s/", directory), false);

    const char *report =
        str_format(arena, "%s/%s.xml", directory, path_program_name(arena, launch.argv.items[0]));
    struct error ignored;
    bool succeeded = gtest_mark_place(arena, &launch, directory, &ignored) &&
                     starter->start(starter->context, &launch);
    return (struct gtest_probe){
        .never_begins = succeeded && gtest_mark_read(arena, directory) == GTEST_MARK_UNTOUCHED,
        .obeys_output = fs_exists(report),
    };
}
