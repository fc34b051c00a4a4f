/* Shows a build's output, and picks its errors out for the summary and the reports. */
#ifndef RTEST_REPORT_BUILD_OUTPUT_H
#define RTEST_REPORT_BUILD_OUTPUT_H

#include "base/lines.h"
#include "report/screen.h"

struct build_output;

/* On a terminal, the lines that only tell of progress replace each other, so that warnings and
 * errors stay in view. `is_verbose` keeps them all. */
struct build_output *build_output_create(struct arena *arena, struct screen *screen,
                                         bool is_verbose);

/* A lines_handler, which takes pieces of any size. */
void build_output_read(void *output, const char *bytes, size_t length);

/* Ends the output. Returns its first errors, or its last lines if none reads as an error. They are
 * clean text, and each starts with a line break and an indent. */
const char *build_output_finish(struct build_output *output);

#endif
