/* Follows a GoogleTest process through three sources.
 *
 * The live stream says what started and ended, but not whether a case skipped or failed. The XML
 * report says that, but only a process that reaches its end writes one. The console has the output,
 * and stands in for whichever of the two is missing. */
#ifndef RTEST_FRAMEWORK_GTEST_OBSERVER_H
#define RTEST_FRAMEWORK_GTEST_OBSERVER_H

#include "framework/gtest/console.h"

struct observer *gtest_observe(struct arena *arena);
struct line_parts gtest_observe_line(struct observer *base, const char *line, size_t length);
void gtest_observe_stream(struct observer *base, size_t connection, const char *bytes,
                          size_t length);
void gtest_catch_up(struct observer *base);
struct conclusion gtest_conclude(struct observer *base, const char *report);
bool gtest_conclude_report(struct observer *base, const char *path, const char *head,
                           struct conclusion *out, struct error *err);

const struct gtest_console *gtest_console_of(const struct observer *base);

#endif
