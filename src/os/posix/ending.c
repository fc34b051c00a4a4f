#include "os/ending.h"

#include <signal.h>

#include "os/signals.h"

enum {
    SHELL_SIGNAL_BASE = 128
};

char *ending_describe(struct arena *arena, const struct ending *ending)
{
    if (ending->death)
        return str_format(arena, "died of %s", signals_describe(arena, ending->death));
    return str_format(arena, "exited with status %d", ending->code);
}

int ending_shell_status(const struct ending *ending)
{
    return ending->death ? SHELL_SIGNAL_BASE + ending->death : ending->code;
}

bool ending_may_be_fault(const struct ending *ending)
{
    return death_is_fault(ending->death);
}

bool death_is_fault(int death)
{
    return death == SIGSEGV || death == SIGBUS || death == SIGILL || death == SIGFPE ||
           death == SIGABRT || death == SIGTRAP || death == SIGSYS;
}

bool death_is_abort(int death)
{
    return death == SIGABRT;
}
