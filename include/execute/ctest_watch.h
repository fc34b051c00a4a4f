/* Runs real ctest as a task, and follows its progress lines. */
#ifndef RTEST_EXECUTE_CTEST_WATCH_H
#define RTEST_EXECUTE_CTEST_WATCH_H

#include "execute/ctest_evidence.h"

typedef VEC(struct workload *) workload_list;

/* Runs the launch, which has these programs, and passes its output on. The launch is changed. */
void ctest_watch_run(struct run *run, const struct ctest_client *client, struct launch launch,
                     const workload_list *programs);

/* Starts a launch that runs one batch, on a free worker. */
struct task *ctest_watch_start_batch(struct run *run, const struct ctest_client *client,
                                     struct launch launch, struct workload *program,
                                     struct batch batch);

#endif
