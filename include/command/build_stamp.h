/* Tells one build of a test program from another, so that history can tell a flaky case from one
 * that was broken and then mended.
 *
 * A stamp covers the files that the command names, and the shared libraries that these find through
 * their run paths or LD_LIBRARY_PATH. A script may load or start anything, so its stamp also covers
 * the code of the whole project.
 *
 * Every job stamps every program, and a GPU library can have gigabytes. So unlike os/fingerprint.h,
 * this reads only a few kilobytes of a file, once in a job. A stamp is therefore no proof that
 * nothing changed, and no verdict may rest on it. */
#ifndef RTEST_COMMAND_BUILD_STAMP_H
#define RTEST_COMMAND_BUILD_STAMP_H

#include "os/process.h"

/* NULL if there are too many files to look at. `job_started` is by clock_now; a data file that has
 * changed since then is taken for a test's output. */
const char *build_stamp_of(struct arena *arena, const struct launch *launch, double job_started);

#endif
