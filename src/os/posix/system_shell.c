#include "os/system_shell.h"

const char SYSTEM_SHELL[] = "/bin/sh";

const char *system_shell_path(struct arena *arena)
{
    (void)arena;
    return SYSTEM_SHELL;
}
