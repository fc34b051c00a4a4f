/* Learns what a process and all that it starts take from the machine, with no privilege and no help
 * from the program. A seccomp filter holds each system call that names a file or an address until a
 * thread of rtest has looked at it. */
#ifndef RTEST_OS_WATCH_H
#define RTEST_OS_WATCH_H

#include "os/fingerprint.h"

struct watch_request {
    str_list own_folders;     /* rtest's, whose files say nothing of the test */
    struct path_sieve caches; /* other such paths; its context must last until rtest exits */
    unsigned port;            /* where rtest itself listens, or 0 */
};

/* All that a process tree was seen to depend on. */
struct footprint {
    input_list inputs;
    bool has_written;       /* it has left or added to some file */
    bool has_changed_input; /* so a second run is no repeat of it */
    /* Why the inputs do not say how it would fare another time, such as "connects to 10.0.0.7:80";
     * or NULL. */
    const char *doubt;
};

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

struct footprint *footprint_copy(struct arena *arena, const struct footprint *footprint);

#endif
