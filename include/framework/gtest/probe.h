/* Starts a program without running its cases, to learn what its `main` does with GoogleTest. */
#ifndef RTEST_FRAMEWORK_GTEST_PROBE_H
#define RTEST_FRAMEWORK_GTEST_PROBE_H

#include "framework/collector.h"
#include "os/process.h"

struct gtest_probe {
    bool never_begins; /* it exits 0 without calling RUN_ALL_TESTS */
    bool obeys_output; /* it writes its report where GTEST_OUTPUT says */
};

/* `by_listing` asks for a list; otherwise it asks for a run of no cases, which also shows a `main`
 * that leaves early only when it is not listing. `directory` must be new. */
struct gtest_probe gtest_probe(struct arena *arena, const struct starter *starter,
                               struct launch launch, bool by_listing, const char *directory);

#endif
