/* Finds the reports that sanitizers and checkers write to logs. What a log held before is no
 * report.
 */
#ifndef RTEST_EXECUTE_LOG_WATCH_H
#define RTEST_EXECUTE_LOG_WATCH_H

#include "command/side_files.h"
#include "judge/sanitizer.h"
#include "task/task.h"

/* With only `arena` set, it knows no file. */
struct log_watch {
    struct arena *arena;
    struct map stamps; /* path -> how the file was at the last look */
};

/* The logs that have changed since the last look, the oldest first. Call it once before the process
 * starts, so that old logs do not count. */
str_list log_watch_look(struct log_watch *watch, const side_file_list *files);

/* The reports in one log of the task. `name` is what the user will find it under. `has_cases` says
 * that its program has a test framework.
 *
 * It also claims the log before an outer rtest, so call it even where reports do not count.
 */
sanitizer_reports log_watch_read(const struct task *task, const char *path, const char *name,
                                 bool has_cases);

#endif
