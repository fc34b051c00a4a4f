/* Finds the test directory, in the places where ROCm's scripts look. */
#ifndef RTEST_TESTSET_DIRECTORY_H
#define RTEST_TESTSET_DIRECTORY_H

#include "testset/runs.h"

struct directory_hints {
    const char *origin;      /* where the search starts */
    const char *test_dir;    /* or NULL */
    const char *install_dir; /* or NULL for "build" */
    bool debug;
};

/* The absolute directory for `runs`, or NULL and an error that names the places tried. */
char *directory_find(struct arena *arena, const struct testset *testset,
                     const struct directory_hints *hints, const run_list *runs, struct error *err);

#endif
