/* Decides what happened in a GoogleTest process, from three witnesses.
 *
 * The live stream says what started and ended, but not whether a case skipped or failed. The XML
 * report says that, but only a process that reaches its end writes one. The console has the output,
 * and stands in for whichever of the two is missing. */
#ifndef RTEST_FRAMEWORK_GTEST_OBSERVER_H
#define RTEST_FRAMEWORK_GTEST_OBSERVER_H

#include "framework/gtest/console.h"

struct observer *gtest_observe(struct arena *arena);
size_t gtest_observe_line(struct observer *base, const char *line, size_t length);
void gtest_observe_stream(struct observer *base, size_t connection, const char *bytes,
                          size_t length);
void gtest_catch_up(struct observer *base);
struct conclusion gtest_conclude(struct observer *base, const char *report);

const struct gtest_console *gtest_console_of(const struct observer *base);

#endif
