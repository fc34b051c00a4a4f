/* Where a case was, in the few lines that every report but the page has room for. */
#ifndef RTEST_REPORT_TRACE_H
#define RTEST_REPORT_TRACE_H

#include "model/job.h"

/* A source file's path from the top of GitHub's checkout, or else from the working directory, if it
 * lies inside. `job` may be NULL. */
const char *trace_path(struct arena *arena, const struct job *job, const char *file);

/* The result's "FILE:LINE" with such a path, or NULL. */
const char *trace_place(struct arena *arena, const struct job *job, const struct result *result);

/* Lines with the innermost frames of the project's own code, or "" if the result has no stacks. A
 * hang also shows its kernels, and the other threads that are in the project's code. */
const char *trace_describe(struct arena *arena, const struct job *job, const struct result *result);

/* `text`, and those lines after it. */
const char *trace_append(struct arena *arena, const struct job *job, const struct result *result,
                         const char *text);

#endif
