/* How a process ended. */
#ifndef RTEST_OS_ENDING_H
#define RTEST_OS_ENDING_H

#include "base/str.h"

struct footprint;

struct ending {
    int code;             /* the exit status, if `death` is 0 */
    int death;            /* the signal that it died of, or on Windows the exception's code; or 0 */
    const char *untraced; /* why it was not traced although its launch asks for that, or NULL */
    bool was_held;        /* by its tracer, at a signal or a new thread or process */
    bool stopped;         /* by process_stop */
    const char *leftovers;             /* names what held the pipe and was ended, or NULL */
    const struct footprint *footprint; /* if it was watched; else NULL */
    double reading_seconds;            /* since its real end, which that took */
};

bool ending_is_clean(const struct ending *ending);
/* "exited with status 3" or "died of SIGSEGV (Segmentation fault)". */
char *ending_describe(struct arena *arena, const struct ending *ending);
/* The status with which a shell would pass it on. */
int ending_shell_status(const struct ending *ending);

/* Whether it may have come by a fault of the program's own, which a tracer would catch. */
bool ending_may_be_fault(const struct ending *ending);

/* Whether a program dies so by a fault of its own, and whether by calling abort. */
bool death_is_fault(int death);
bool death_is_abort(int death);

#endif
