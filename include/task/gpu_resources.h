/* Fits ctest's resources to --devices and -j. A test that holds a resource picks its GPU by the
 * resource's id, so rtest cannot give it just its worker's GPU. */
#ifndef RTEST_TASK_GPU_RESOURCES_H
#define RTEST_TASK_GPU_RESOURCES_H

#include "task/pool.h"

/* Call it once the pool has its workers and its spec. `is_generated` says that rtest has had the
 * spec made for this job, and that nobody has chosen its slots. */
void gpu_resources_fit(struct pool *pool, bool is_generated);

/* Withholds the resources of retired GPUs, and of all but the one that the demand names if that is
 * enough for it. Call it before asking the spec about the demand's test. */
void gpu_resources_offer(struct pool *pool, const struct demand *demand);

/* Whether only retired GPUs have what the test needs. `test` may be NULL. */
bool gpu_resources_are_lost(struct pool *pool, const struct ctest_test *test);

/* The number of the one GPU that these resources are on, or GPU_UNPLACED. */
size_t gpu_resources_locate(const struct pool *pool, const index_list *taken);

/* Whether the test holds resources or writes their spec. If so, this makes the GPUs visible that
 * the ids count in. `test` may be NULL. */
bool gpu_resources_show(struct arena *arena, const struct pool *pool, const struct ctest_test *test,
                        str_list *env);

#endif
