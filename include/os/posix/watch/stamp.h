/* Tells whether a file has changed between two moments, without reading it. */
#ifndef RTEST_OS_POSIX_WATCH_STAMP_H
#define RTEST_OS_POSIX_WATCH_STAMP_H

#include <stdbool.h>
#include <sys/stat.h>

struct stamp {
    int error; /* why there is no `info`, or 0 */
    struct stat info;
};

/* A link is not followed. */
struct stamp stamp_take(const char *path);

/* A directory stays the same whatever comes and goes in it. */
bool stamp_equal(const struct stamp *a, const struct stamp *b);

/* File times move in ticks, so a second write can go unnoticed right after a first. This gives the
 * seconds until any write would change the stamp. */
double stamp_blind_seconds(const struct stamp *stamp);

#endif
