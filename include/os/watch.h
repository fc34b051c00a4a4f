/* Learns what a process and all that it starts take from the machine, with no privilege and no help
 * from the program. */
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

/* Why this kind of system cannot watch any process, or NULL. */
extern const char *const WATCH_LACK;

struct footprint *footprint_copy(struct arena *arena, const struct footprint *footprint);

#endif
