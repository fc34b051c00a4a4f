/* Finds the calls of `cmake --build` that bring some runs' programs up to date. */
#ifndef RTEST_COMMAND_BUILD_H
#define RTEST_COMMAND_BUILD_H

#include "command/cmake_script.h"
#include "testset/runs.h"

struct build_target {
    const char *top;           /* of the build tree; absolute */
    const char *configuration; /* NULL in a tree that has only one */
    str_list env;
};

typedef VEC(struct build_target) build_target_list;

/* Each tree and configuration once, in the order of the runs. `directory` is the test directory. It
 * fails if there is nothing to build, or if a ctest would run tests that no build makes. */
bool build_find_targets(struct arena *arena, struct script_prober prober, const run_list *runs,
                        const char *directory, build_target_list *out, struct error *err);

#endif
