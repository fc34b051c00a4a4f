/* GoogleTest: its flags, its listing, and how to start a batch. */
#ifndef RTEST_FRAMEWORK_GTEST_GTEST_H
#define RTEST_FRAMEWORK_GTEST_GTEST_H

#include "framework/framework.h"

#define GTEST_FILTER_VARIABLE "GTEST_FILTER"
#define GTEST_FILTER_FLAG "--gtest_filter="

extern const struct framework gtest_framework;

/* Removes the variables by which GoogleTest would select cases or write a report. */
void gtest_clear_environment(struct arena *arena, str_list *env);
void gtest_clear_sharding(struct arena *arena, str_list *env);

/* The value of --gtest_output or its variables, such as "xml:out/", or NULL. */
const char *gtest_output_setting(struct arena *arena, const struct launch *launch);

/* If these are the arguments that gtest_discover_tests gives a test: its case, and in *rest the
 * arguments without the filter. Else NULL. */
const char *gtest_discovered_case(struct arena *arena, const str_list *argv, str_list *rest);

bool gtest_name_is_disabled(const char *name);

#endif
