/* What the number that a process leaves on Windows says of its end. */
#ifndef RTEST_OS_WINDOWS_ENDING_H
#define RTEST_OS_WINDOWS_ENDING_H

#include "os/ending.h"
#include "os/windows/system.h"

/* What abort exits with, where it raises no exception. */
#define ENDING_ABORT_STATUS 3

void ending_take_exit_code(struct ending *ending, DWORD code);

#endif
