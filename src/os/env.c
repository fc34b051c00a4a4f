#include "os/env.h"

#include <stdlib.h>
#include <unistd.h>

str_list env_inherited(struct arena *arena)
{
    str_list env = {0};
    for (char **entry = environ; *entry; entry++)
        VEC_PUSH(arena, &env, *entry);
    return env;
}

str_list env_copy(struct arena *arena, const str_list *env)
{
    str_list copy = {0};
    str_list_append(arena, &copy, env);
    return copy;
}

const char *env_get(const str_list *env, const char *name)
{
    VEC_EACH (entry, env) {
        const char *rest = str_after(*entry, name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}

void env_assign(struct arena *arena, str_list *env, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    size_t kept = 0;
    VEC_EACH (entry, env)
        if (strncmp(*entry, assignment, length) != 0 || (*entry)[length] != '=')
            env->items[kept++] = *entry;
    env->count = kept;
    if (assignment[length])
        VEC_PUSH(arena, env, assignment);
}

void env_set(struct arena *arena, str_list *env, const char *name, const char *value)
{
    env_assign(arena, env, value ? str_format(arena, "%s=%s", name, value) : name);
}

const char *env_own(const char *name)
{
    const char *value = getenv(name);
    return str_is_empty(value) ? NULL : value;
}

bool env_fits(const char *name, const char *value)
{
    return strlen(name) + strlen("=") + strlen(value) <= ENV_STRING_LIMIT;
}

str_list env_changes(struct arena *arena, const str_list *from, const str_list *to)
{
    str_list changes = {0};
    VEC_EACH (assignment, from) {
        const char *name = str_slice(arena, *assignment, strcspn(*assignment, "="));
        if (!env_get(to, name))
            VEC_PUSH(arena, &changes, name);
    }
    VEC_EACH (assignment, to)
        if (!str_list_has(from, *assignment))
            VEC_PUSH(arena, &changes, *assignment);
    return changes;
}

void env_put(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void env_forget(const char *name)
{
    unsetenv(name);
}
