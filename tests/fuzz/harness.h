/* What the fuzz targets share. A target defines fuzz_one, and never starts a process. */
#ifndef RTEST_FUZZ_HARNESS_H
#define RTEST_FUZZ_HARNESS_H

#include "report/report.h"

/* `input` is a private copy. The arena is freed afterwards. */
void fuzz_one(struct arena *arena, struct buffer input);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Takes the input up to the next line "%%", or all that is left. */
struct buffer fuzz_take(struct buffer *input);

/* A path in the fuzzer's own directory, and a file there. */
const char *fuzz_path(struct arena *arena, const char *name);
const char *fuzz_file(const char *name, struct buffer content);

/* Writes the report in every format. Each must be valid, and be green only if the report is. */
void fuzz_check_reports(struct arena *arena, const struct report *report);

#endif
