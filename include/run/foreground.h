/* Runs one process as written, to its end or to the run's. */
#ifndef RTEST_RUN_FOREGROUND_H
#define RTEST_RUN_FOREGROUND_H

#include "run/capture.h"

struct foreground {
    /* Set by the caller. */
    lines_handler *also_read; /* sees the output too; may be NULL */
    void *context;
    bool skips_regex;

    struct capture capture;
    struct ending ending;
    enum stop stop;
    double seconds;
    bool over;
};

/* Fails if the process cannot start. */
bool foreground_run(struct foreground *foreground, struct turn *turn, struct launch launch,
                    struct error *err);

#endif
