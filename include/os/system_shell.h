/* The shell that every installation of the system has. */
#ifndef RTEST_OS_SYSTEM_SHELL_H
#define RTEST_OS_SYSTEM_SHELL_H

#include "base/str.h"

/* "/bin/sh" or "cmd" */
extern const char SYSTEM_SHELL[];

/* Its file, whatever PATH holds. */
const char *system_shell_path(struct arena *arena);

#endif
