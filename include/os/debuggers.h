/* The debuggers that a system's users have. */
#ifndef RTEST_OS_DEBUGGERS_H
#define RTEST_OS_DEBUGGERS_H

/* Names or paths, the preferred one first. It ends with NULL. */
extern const char *const DEBUGGERS[];

/* The command that has gdb stop a program as it exits. */
extern const char DEBUGGER_STOP_AT_EXIT[];

#endif
