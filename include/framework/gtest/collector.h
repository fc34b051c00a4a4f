/* Collects the reports of the GoogleTest programs that real ctest runs, and says whose each is.
 *
 * One GTEST_OUTPUT directory serves all tests. A process picks a free file name when it starts and
 * writes when it ends, so parallel runs of one program can overwrite each other's report. Moving
 * reports away as they appear makes that rare; what is lost has no results per case. */
#ifndef RTEST_FRAMEWORK_GTEST_COLLECTOR_H
#define RTEST_FRAMEWORK_GTEST_COLLECTOR_H

#include "framework/gtest/console.h"
#include "os/process.h"

struct gtest_collector;

/* Sets GTEST_OUTPUT in ctest's launch, unless the user has. `scratch` is a prefix for file names.
 */
struct gtest_collector *gtest_collector_open(struct arena *arena, struct launch *ctest,
                                             const char *scratch);

/* Announces a test that runs a GoogleTest program. `launch` must outlive the collector. */
void gtest_collector_expect(struct gtest_collector *collector, const struct launch *launch);

/* Whether a test that normally reports here left fewer reports than it had rounds. */
bool gtest_collector_lacks_a_round(struct gtest_collector *collector, const struct launch *launch,
                                   size_t rounds);

/* Starts the program to see whether it reports where it is told to; its `main` may choose
 * otherwise.
 */
bool gtest_collector_is_obeyed(struct gtest_collector *collector, struct supervisor *supervisor,
                               struct launch launch, double time_limit);

void gtest_collector_sweep(struct gtest_collector *collector);

/* Whether the test reports to the collector and no other test could overwrite its report. */
bool gtest_collector_is_sure(struct gtest_collector *collector, const struct launch *launch);

/* The test's report, or NULL. `console` is what it printed, and may be NULL while that is not to be
 * had; `only_case` is the one case that it runs, if that is known. With a console, a report is
 * given out once. */
const char *gtest_collector_claim(struct gtest_collector *collector, const struct launch *launch,
                                  const struct gtest_console *console, const char *only_case);

#endif
