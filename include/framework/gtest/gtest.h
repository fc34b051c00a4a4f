/* The GoogleTest adapter. */
#ifndef RTEST_FRAMEWORK_GTEST_GTEST_H
#define RTEST_FRAMEWORK_GTEST_GTEST_H

#include "framework/framework.h"

extern const struct framework gtest_framework;

#endif
