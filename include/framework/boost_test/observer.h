/* Follows a Boost.Test process by its plain-text log.
 *
 * Where rtest starts the process, the log goes to a file and marks each suite and case. Behind real
 * ctest it is on the console. There, or when the program changes its log level, it may name only
 * the cases that have errors. The others are then known only by the report at the end. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_OBSERVER_H
#define RTEST_FRAMEWORK_BOOST_TEST_OBSERVER_H

#include "framework/observer.h"

#define BOOST_DISABLED "Boost.Test's disabled() decorator"

struct observer *boost_observe(struct arena *arena);
struct line_parts boost_read_line(struct observer *observer, const char *text, size_t length);
void boost_catch_up(struct observer *observer);
struct conclusion boost_conclude(struct observer *observer, const char *report);

#endif
