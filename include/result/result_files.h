/* The `results` attribute of a run or of a ctest test: the cases in the report files that its
 * process writes. */
#ifndef RTEST_RESULT_RESULT_FILES_H
#define RTEST_RESULT_RESULT_FILES_H

#include "result/nested.h"

struct result_files;

/* Call it before the process starts. It notes the files that match, and when each last changed. */
struct result_files *result_files_watch(struct arena *arena, const str_list *patterns,
                                        const char *directory);
/* For a ctest test; NULL if it has no `results`. */
struct result_files *result_files_watch_test(struct arena *arena, const struct program *program);

/* Reads the files that are new or have changed. Call it when the process is over, since a retry
 * would replace them. What it returns does not refer to the arena of `watched`. */
const struct result_files *result_files_read(struct arena *arena,
                                             const struct result_files *watched);

/* Both report the cases that were read, and have the judge decide whether they explain how the
 * process ended. */
void result_files_judge_run(struct run *run, const struct result_files *files,
                            const struct evidence *process, const char *log);
struct nested_report result_files_judge_test(struct arena *arena, struct run *run,
                                             const struct selection *test,
                                             const struct nested *process, const char *log);

#endif
