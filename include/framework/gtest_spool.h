/* Collects the reports of the GoogleTest programs that real ctest runs, and says whose each is.
 *
 * One GTEST_OUTPUT directory serves all tests. A process picks a free file name when it starts and
 * writes when it ends, so parallel runs of one program can overwrite each other's report. Moving
 * reports away as they appear makes that rare; what is lost has no results per case. */
#ifndef RTEST_FRAMEWORK_GTEST_SPOOL_H
#define RTEST_FRAMEWORK_GTEST_SPOOL_H

#include "framework/gtest_console.h"
#include "os/process.h"

struct gtest_spool;

/* Sets GTEST_OUTPUT in ctest's launch, unless the user has. `scratch` is a prefix for file names.
 */
struct gtest_spool *gtest_spool_open(struct arena *arena, struct launch *ctest,
                                     const char *scratch);

/* Announces a test that runs a GoogleTest program. `launch` must outlive the spool. */
void gtest_spool_expect(struct gtest_spool *spool, const struct launch *launch);

/* Whether a test that normally reports here left fewer reports than it had rounds. */
bool gtest_spool_lacks_a_round(struct gtest_spool *spool, const struct launch *launch,
                               size_t rounds);

/* Starts the program to see whether it reports where it is told to; its `main` may choose
 * otherwise.
 */
bool gtest_spool_is_obeyed(struct gtest_spool *spool, struct supervisor *supervisor,
                           struct launch launch, double time_limit);

void gtest_spool_sweep(struct gtest_spool *spool);

/* Whether the test reports to the spool and no other test could overwrite its report. */
bool gtest_spool_is_sure(struct gtest_spool *spool, const struct launch *launch);

/* The test's report, or NULL. `console` is what it printed, and may be NULL while that is not to be
 * had; `only_case` is the one case that it runs, if that is known. With a console, a report is
 * given out once. */
const char *gtest_spool_claim(struct gtest_spool *spool, const struct launch *launch,
                              const struct gtest_console *console, const char *only_case);

#endif
