/* Questions to a GPU's driver, which may never answer. */
#ifndef RTEST_OS_GPU_QUERY_H
#define RTEST_OS_GPU_QUERY_H

#include "os/process.h"

#define GPU_QUERY_SECONDS 5.0

/* One vendor's. Once a question has hung, no further one is asked. */
struct gpu_driver {
    struct supervisor *supervisor;
    const char *hang; /* as in struct gpu_inventory */
};

/* What the program prints; NULL if it is missing, fails or hangs. `argv` ends with NULL. */
const char *gpu_query(struct arena *arena, struct gpu_driver *driver, const char *const *argv);
/* The same for a launch. `name` says who did not answer. */
const char *gpu_query_launch(struct arena *arena, struct gpu_driver *driver,
                             const struct launch *launch, const char *name);

/* Notes a hang, if a question that failed has used up its time. */
void gpu_query_failed(struct arena *arena, struct gpu_driver *driver, const char *name,
                      double started);

#endif
