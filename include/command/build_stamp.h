/* Tells one build of a test program from another, so that history can tell a flaky case from one
 * that was broken and then mended.
 *
 * A stamp covers the files that the command names, and the shared libraries that these find through
 * their run paths or LD_LIBRARY_PATH. A script may load or start anything, so its stamp also covers
 * the code in the folders around it. Only a few kilobytes of each file are read. So a stamp is no
 * proof that nothing changed, and no verdict may rest on it. */
#ifndef RTEST_COMMAND_BUILD_STAMP_H
#define RTEST_COMMAND_BUILD_STAMP_H

#include "command/program.h"

/* Remembers what it has seen of one run's files. Zeroed but for the first two members, it is ready.
 */
struct build_stamper {
    struct arena *arena;
    double since;       /* by clock_wall; data that changed later is taken for a test's output */
    struct map files;   /* a path and a library path -> struct file_stamp */
    struct map folders; /* a path -> the uint64_t hash of the code in it */
    struct map stamps;  /* a program's position -> its stamp, or "" */
    size_t entries;     /* of folders, that it has looked at */
};

/* NULL if there are too many files to look at. */
const char *build_stamp_of(struct build_stamper *stamper, const struct program *program);

#endif
