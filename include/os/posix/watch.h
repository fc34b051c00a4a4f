/* The watch over one process tree. A seccomp filter holds each system call that names a file or an
 * address until a thread of rtest has looked at it. */
#ifndef RTEST_OS_POSIX_WATCH_H
#define RTEST_OS_POSIX_WATCH_H

#include "os/watch.h"

struct watch;

/* NULL if the system lacks the means. It copies the request. `directory` is the process's. */
struct watch *watch_create(const struct watch_request *request, const char *directory);

/* For the child, just before it becomes the program. It only makes system calls. */
void watch_enter(const struct watch *watch);

enum watch_stage {
    WATCH_FOLLOWING, /* some process of the tree lives */
    WATCH_READING,   /* none does, and the inputs are being read */
    WATCH_DONE,
};

/* The descriptor is readable when the stage has changed. */
int watch_descriptor(const struct watch *watch);
enum watch_stage watch_update(struct watch *watch);

/* It lasts until watch_release. */
const struct footprint *watch_footprint(const struct watch *watch);

/* Processes that are left can go on as long as rtest lives. */
void watch_release(struct watch *watch);

#endif
