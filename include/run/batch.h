/* The task that runs a group of a program's cases in one process, and follows each. */
#ifndef RTEST_RUN_BATCH_H
#define RTEST_RUN_BATCH_H

#include "run/recovery.h"
#include "run/scan.h"
#include "run/task.h"

/* Shared by batch.c, which follows the process, and batch_end.c, which settles what it leaves. */
struct batch {
    struct task *task;
    struct unit *unit;
    struct group group;
    uint32_t serial;
    struct lines lines;
    struct scan scan;
    struct stopwatch stopwatch;
    struct aftermath aftermath;
    size_t settled; /* cases of the group that it has told of */
    bool has_announced_failure;
    bool ran_strangers; /* cases that it was not asked to run */
    size_t listed;      /* the size of the catalog when it started */
    double limit;       /* the nearest time limit, in seconds */
    bool limit_is_option;
};

void batch_start(struct task *task, struct group group);

/* Takes an outcome of the process. */
void batch_tell(void *context, const struct outcome *outcome);
void batch_end(struct task *task, const struct ending *ending);

#endif
