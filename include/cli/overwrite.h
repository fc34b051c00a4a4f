/* Clears the way for a command line's outputs, without destroying its inputs, or any journal or
 * testset. */
#ifndef RTEST_CLI_OVERWRITE_H
#define RTEST_CLI_OVERWRITE_H

#include "cli/arguments.h"

/* Removes the files that the call is to write, so that an old report cannot stand for a call that
 * fails or is killed. Call it before anything else can fail. Times stay until they are replaced:
 * those of --export, and a file that is also the call's --history. Fails if a file matters or is
 * named twice, and still removes the others. */
bool overwrite_clear(struct arena *arena, const struct arguments *arguments, struct error *err);

#endif
