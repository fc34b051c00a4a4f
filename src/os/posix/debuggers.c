#include "os/debuggers.h"

#include <stddef.h>

const char *const DEBUGGERS[] = {"gdb", NULL};

const char DEBUGGER_STOP_AT_EXIT[] = "catch syscall exit_group";
