/* Decides what happened in an OpenCL-CTS process, from its console and its results file. */
#ifndef RTEST_FRAMEWORK_OPENCL_CTS_CONCLUDE_H
#define RTEST_FRAMEWORK_OPENCL_CTS_CONCLUDE_H

#include "framework/framework.h"

/* A suite that refuses its device does not say which tests it was asked for. So the file with this
 * added to the report's name has them, as names or patterns, one a line. */
#define CTS_SELECTION_SUFFIX ".selection"

struct conclusion cts_conclude(struct observer *base, const char *report);

#endif
