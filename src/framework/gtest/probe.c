#include "framework/gtest/probe.h"

#include "framework/gtest/flags.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

#define UNTOUCHED "untouched"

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
    /* RUN_ALL_TESTS overwrites this file when it starts, and removes it when it ends. */
    const char *marker = path_join(arena, directory, "marker");
    env_set(arena, &launch.env, "TEST_PREMATURE_EXIT_FILE", marker);

    const char *report =
        str_format(arena, "%s/%s.xml", directory, path_program_name(arena, launch.argv.items[0]));
    struct error ignored;
    bool succeeded =
        writer_write_file(marker, UNTOUCHED, &ignored) && starter->start(starter->context, &launch);
    return (struct gtest_probe){
        .never_begins = succeeded && str_equal(fs_read_or_null(arena, marker), UNTOUCHED),
        .obeys_output = fs_exists(report),
    };
}
