/* Keeps the side files of rtest's processes apart.
 *
 * rtest may start many processes where the command has one. So each writes its logs and its profile
 * under names of its own, beside the user's. When it is over, they are read and get the user's
 * names. Where the job has written such a file already, the new one is added to its end, which both
 * logs and LLVM's raw profiles allow. */
#ifndef RTEST_EXECUTE_OWN_FILES_H
#define RTEST_EXECUTE_OWN_FILES_H

#include "command/program.h"
#include "execute/log_watch.h"
#include "task/task.h"

struct own_files;

/* Gives the task the program's launchers, and those names. It also puts the question of
 * command/checker.h to the checkers among them. `is_read` is as plan_believes_output says. */
struct own_files *own_files_assign(struct task *task, const struct program *program, bool is_read);

/* When the task is over. Adds the reports in its logs, unless `reports` is NULL. */
void own_files_hand_over(struct own_files *self, sanitizer_reports *reports);

/* For a second call of real ctest, whose tests cannot be given other names. This moves the files
 * that it would replace out of its way, and own_files_hand_over adds them again. */
struct own_files *own_files_set_aside(struct task *task, const struct program *program);

#endif
