/* The adapter for pytest. */
#ifndef RTEST_FRAMEWORK_PYTEST_PYTEST_H
#define RTEST_FRAMEWORK_PYTEST_PYTEST_H

#include "framework/framework.h"

extern const struct framework pytest_framework;

#endif
