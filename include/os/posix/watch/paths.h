/* The paths that a process tree has touched, and how it found and left each. Every function is
 * called before the system call that it stands for takes effect. */
#ifndef RTEST_OS_POSIX_WATCH_PATHS_H
#define RTEST_OS_POSIX_WATCH_PATHS_H

#include <sys/types.h>

#include "base/map.h"
#include "os/posix/watch/stamp.h"
#include "os/watch.h"

/* Zeroed but for its first two members, it is ready. */
struct paths {
    struct arena *arena;
    const struct watch_request *request;
    struct arena scratch; /* for one system call */
    struct map by_name;
    VEC(struct node *) nodes;
    const char *doubt; /* as in struct footprint */
    bool has_drained;  /* it may have used up an inherited input, which a second run would lack */
};

/* Where a name led. */
struct found {
    const char *path; /* without links; NULL if it led to no path, as to a pipe */
    struct stamp stamp;
    bool counts; /* it can be an input, which rtest's own files and those of /proc cannot */
};

/* Only the first doubt is kept. */
void paths_doubt(struct paths *self, const char *format, ...) PRINTF_LIKE(2, 3);

/* Follows an absolute name as the kernel would for `thread`. The links on the way become inputs. */
struct found paths_find(struct paths *self, pid_t thread, const char *name, bool follows_last);

/* The tree learns this much of it. */
void paths_read(struct paths *self, const struct found *found, enum aspect aspect);
/* The tree makes, changes or removes it. */
void paths_write(struct paths *self, const struct found *found);
/* The same, for one that it removes. */
void paths_remove(struct paths *self, const struct found *found);
/* The tree adds to it, as to a log. */
void paths_append(struct paths *self, const struct found *found);

/* Whether the tree has written it. */
bool paths_is_own(const struct paths *self, const struct found *found);

/* For when the last process has ended. */
struct footprint paths_conclude(struct paths *self);

#endif
