/* OpenCL-CTS programs: their arguments, their listing, and how to start a batch. */
#ifndef RTEST_FRAMEWORK_OPENCL_CTS_OPENCL_CTS_H
#define RTEST_FRAMEWORK_OPENCL_CTS_OPENCL_CTS_H

#include "framework/framework.h"

extern const struct framework opencl_cts_framework;

#endif
