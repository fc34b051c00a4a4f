/* Lets the supervisor watch a copy of rtest as it watches a program. */
#ifndef RTEST_OS_POSIX_PROCESS_H
#define RTEST_OS_POSIX_PROCESS_H

#include <stdio.h>

#include "os/posix/helper.h"
#include "os/process.h"

/* What the copy is to do, as in os/posix/helper.h. */
struct helper_job {
    const char *name;
    void (*run)(void *context, FILE *output);
    void *context;
    descriptor_list kept;
};

struct process *process_fork(struct supervisor *supervisor, struct helper_job job,
                             const struct process_handlers *handlers, void *context,
                             struct error *err);

#endif
