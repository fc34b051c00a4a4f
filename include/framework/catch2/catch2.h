/* Catch2 2.13 and 3. */
#ifndef RTEST_FRAMEWORK_CATCH2_CATCH2_H
#define RTEST_FRAMEWORK_CATCH2_CATCH2_H

#include "framework/framework.h"

extern const struct framework catch2_framework;

#endif
