/* Keeps a command line's outputs from destroying its inputs, or any journal or testset. */
#ifndef RTEST_CLI_OVERWRITE_H
#define RTEST_CLI_OVERWRITE_H

#include "cli/arguments.h"
#include "testset/testset.h"

/* Call it before anything is written. */
bool overwrite_check_arguments(struct arena *arena, const struct arguments *arguments,
                               struct error *err);

/* The same for the files that the testset's entries name. */
bool overwrite_check_testset(struct arena *arena, const struct arguments *arguments,
                             const struct testset *testset, struct error *err);

#endif
