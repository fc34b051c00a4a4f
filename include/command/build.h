/* What some runs need of a build, as far as their commands say before it. */
#ifndef RTEST_COMMAND_BUILD_H
#define RTEST_COMMAND_BUILD_H

#include "command/cmake_script.h"
#include "testset/runs.h"

/* One call of `cmake --build`. */
struct build_target {
    const char *top;           /* of the build tree; absolute */
    const char *configuration; /* NULL in a tree that has only one */
    str_list env;
};

struct build_needs {
    VEC(struct build_target) targets; /* each once, in the order of the runs */
    /* A directory whose tests no target makes, or NULL. A script among the runs needs no tree of
     * its own, but a ctest does. */
    const char *outside;
    str_list reports; /* the files that the commands would write, as with --output-junit */
};

/* `directory` is the test directory. */
struct build_needs build_needs_of(struct arena *arena, struct script_prober prober,
                                  const run_list *runs, const char *directory);

#endif
