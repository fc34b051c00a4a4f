/* Follows a pytest process through the plugin's report. Without one, the console shows only whether
 * the session reached its end. */
#ifndef RTEST_FRAMEWORK_PYTEST_OBSERVER_H
#define RTEST_FRAMEWORK_PYTEST_OBSERVER_H

#include "framework/observer.h"

struct observer *pytest_observe(struct arena *arena);
struct line_parts pytest_read_line(struct observer *observer, const char *line, size_t length);
void pytest_catch_up(struct observer *observer);
struct conclusion pytest_conclude(struct observer *observer, const char *report);

#endif
