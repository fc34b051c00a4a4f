/* Collects GoogleTest's reports behind real ctest.
 *
 * One GTEST_OUTPUT directory serves all tests. A process picks a free file name when it starts and
 * writes when it ends, so parallel runs of one program can overwrite each other's report. Moving
 * reports away as they appear makes that rare; where one is lost, the console stands in. */
#ifndef RTEST_FRAMEWORK_GTEST_COLLECTOR_H
#define RTEST_FRAMEWORK_GTEST_COLLECTOR_H

#include "framework/collector.h"

extern const struct collector_type gtest_collector;

#endif
