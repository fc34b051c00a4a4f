#include "os/env.h"

str_list env_copy(struct arena *arena, const str_list *env)
{
    str_list copy = {0};
    str_list_append(arena, &copy, env);
    return copy;
}

const char *env_get(const str_list *env, const char *name)
{
    size_t length = strlen(name);
    VEC_EACH (entry, env)
        if (env_is_named(*entry, name, length))
            return *entry + length + 1;
    return NULL;
}

void env_assign(struct arena *arena, str_list *env, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    size_t kept = 0;
    VEC_EACH (entry, env)
        if (!env_is_named(*entry, assignment, length))
            env->items[kept++] = *entry;
    env->count = kept;
    if (assignment[length])
        VEC_PUSH(arena, env, assignment);
}

void env_set(struct arena *arena, str_list *env, const char *name, const char *value)
{
    env_assign(arena, env, value ? str_format(arena, "%s=%s", name, value) : name);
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
