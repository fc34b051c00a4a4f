/* The files and the screen that a command line asks for. */
#ifndef RTEST_CLI_OUTPUTS_H
#define RTEST_CLI_OUTPUTS_H

#include "cli/arguments.h"
#include "report/report.h"
#include "report/screen.h"

/* Fails on a bad --color, and unless standard output gets at most one report and nothing else. */
bool outputs_check(const struct arguments *arguments, struct error *err);

/* Standard output, or standard error if a report goes to standard output. The screen is closed when
 * the arena is freed. */
struct screen *outputs_screen(struct arena *arena, const struct arguments *arguments);

/* Standard error, for a command whose product is on standard output. */
struct screen *outputs_error_screen(struct arena *arena, const struct arguments *arguments);

/* From now on the screen is copied to the file of --output, if that is given. Calling it again does
 * nothing, unless it failed. */
bool outputs_start_copy(const struct arguments *arguments, struct screen *screen,
                        struct error *err);

/* Whether the path is "-" or stands for it. */
bool outputs_is_standard(const char *path);
/* A file is replaced only when the writer is closed. */
struct writer *outputs_open(const char *path, struct error *err);

/* Writes each requested report. One that cannot be written makes the report incomplete. */
void outputs_write(struct arena *arena, const struct arguments *arguments, struct report *report);

/* Adds a notice to the report itself. */
void outputs_add_notice(struct arena *arena, struct report *report, enum verdict verdict,
                        const char *message);

#endif
