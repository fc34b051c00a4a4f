/* How os/env.c compares names. It is apart from windows/env.c, which calls that file. */
#include "os/env.h"

bool env_is_named(const char *assignment, const char *name, size_t length)
{
    return _strnicmp(assignment, name, length) == 0 && assignment[length] == '=';
}
