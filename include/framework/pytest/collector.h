/* Behind real ctest, all tests get the plugin through one environment. A pytest process finds its
 * report in a table of the tests, by its directory, its arguments and its variables. */
#ifndef RTEST_FRAMEWORK_PYTEST_COLLECTOR_H
#define RTEST_FRAMEWORK_PYTEST_COLLECTOR_H

#include "framework/collector.h"

extern const struct collector_type pytest_collector;

#endif
