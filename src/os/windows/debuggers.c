#include "os/debuggers.h"

#include <stddef.h>

/* The Windows SDK installs cdb without putting it on PATH. */
const char *const DEBUGGERS[] = {
    "cdb", "gdb", "lldb", "rocgdb", "C:/Program Files (x86)/Windows Kits/10/Debuggers/x64/cdb.exe",
    NULL};

/* ntdll is not loaded yet. */
const char DEBUGGER_STOP_AT_EXIT[] = "with breakpoint pending on -- break RtlExitUserProcess";
