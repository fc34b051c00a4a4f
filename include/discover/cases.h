/* The discovery stage: asks programs for their cases. It starts nothing but listings. */
#ifndef RTEST_DISCOVER_CASES_H
#define RTEST_DISCOVER_CASES_H

#include "select/select.h"
#include "task/pool.h"
#include "testset/limits.h"

/* Fills in the listing if no process is needed for that, as for a script. Returns whether it did.
 */
bool discover_without_process(struct selection *selection);

/* The same from what --reuse has kept of earlier processes. */
bool discover_from_store(struct workspace *workspace, struct selection *selection);

/* Fills in the pending listings of the programs with wanted[i], on all the pool's workers. One
 * stays pending only if the pool is stopped. */
void discover_cases(struct pool *pool, selection_list *programs, const bool *wanted,
                    const struct limiter *limiter);

/* The same for one test that real ctest has run, with a framework that needs_listing. The
 * discovered tests of one command share a listing, which `sources` keeps; each gets only its own
 * cases. */
void discover_cases_of_test(struct pool *pool, struct selection *selection, struct map *sources,
                            double time_limit);

/* Starts one listing on a free worker, so that a run need not wait for all of them. It stays
 * pending if it needs another process. It may lack the cases that the command leaves out. */
void discover_start_listing(struct pool *pool, struct selection *selection, struct demand demand,
                            const struct limiter *limiter);

#endif
