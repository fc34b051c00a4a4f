#include "os/env.h"

#include "os/windows/system.h"

/* rtest's own variables in UTF-8. Their texts last until it exits, as those of getenv do. */
static struct arena own_arena;
static str_list own;

/* The entries that start with '=' are cmd's notes of each drive's current directory. */
static str_list *own_variables(void)
{
    wchar_t *block = own.items ? NULL : GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1)
        if (*entry != L'=')
            VEC_PUSH(&own_arena, &own, system_narrow(&own_arena, entry));
    if (block)
        FreeEnvironmentStringsW(block);
    return &own;
}

str_list env_inherited(struct arena *arena)
{
    return env_copy(arena, own_variables());
}

const char *env_own(const char *name)
{
    const char *value = env_get(own_variables(), name);
    return str_is_empty(value) ? NULL : value;
}

void env_put(const char *name, const char *value)
{
    env_set(&own_arena, own_variables(), name, value);
}

void env_forget(const char *name)
{
    env_put(name, NULL);
}
