#include "os/env.h"

#include <stdlib.h>
#include <unistd.h>

bool env_is_named(const char *assignment, const char *name, size_t length)
{
    return strncmp(assignment, name, length) == 0 && assignment[length] == '=';
}

str_list env_inherited(struct arena *arena)
{
    str_list env = {0};
    for (char **entry = environ; *entry; entry++)
        VEC_PUSH(arena, &env, *entry);
    return env;
}

const char *env_own(const char *name)
{
    const char *value = getenv(name);
    return str_is_empty(value) ? NULL : value;
}

void env_put(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void env_forget(const char *name)
{
    unsetenv(name);
}
