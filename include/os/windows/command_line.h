/* Windows hands a program one line, which the program splits into words itself. */
#ifndef RTEST_OS_WINDOWS_COMMAND_LINE_H
#define RTEST_OS_WINDOWS_COMMAND_LINE_H

#include "os/process.h"

/* In UTF-16 characters, of a line and also of a variable. Wine enforces neither. */
enum {
    LONGEST_LINE = 32766,
    LONGEST_FOR_CMD = 8191,
};

size_t command_line_length(const char *text);

struct command_line {
    const char *program; /* the file to start: the launch's own, or cmd for a batch file */
    const char *text;
};

/* The line from which the program gets exactly the launch's words. Fails if there is none, or if it
 * is longer than Windows allows. */
bool command_line_make(struct arena *arena, const struct launch *launch, struct command_line *out,
                       struct error *err);

#endif
