/* A run's `results` attribute: the cases in the report files that its command writes. */
#ifndef RTEST_RESULT_RESULT_FILES_H
#define RTEST_RESULT_RESULT_FILES_H

#include "result/run.h"

/* The files that match before the command starts, and when each last changed. */
struct map results_find_old_files(const struct run *run);

/* Reports the cases of the files that are new or have changed, and has the judge decide whether
 * they explain how the process ended. */
void results_judge(struct run *run, const struct map *old_files, const struct evidence *process,
                   const char *log);

#endif
