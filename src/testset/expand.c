#include "testset/expand.h"

#include "base/map.h"
#include "base/suggest.h"

static bool fail_unknown(struct arena *arena, const char *name, bool after_dollar,
                         const variable_list *variables, struct error *err)
{
    str_list names = {0};
    VEC_EACH (variable, variables)
        str_list_add_once(arena, &names, variable->name);
    if (after_dollar)
        return FAIL(err, "unknown variable {%.100s}; write ${{%.100s}} for the shell's variable",
                    name, name);
    return FAIL(err, "unknown variable {%.100s}%s", name, suggest(arena, name, &names));
}

bool expand_variables(struct arena *arena, const char *text, const variable_list *variables,
                      struct expansion *out, struct error *err)
{
    struct map by_name = {0};
    struct map seen = {0};
    VEC_EACH (variable, variables)
        map_put(arena, &by_name, variable->name, variable);

    struct buffer result = buffer_new(arena);
    *out = (struct expansion){0};
    for (const char *at = text; *at; at++) {
        if ((*at != '{' && *at != '}') || at[1] == *at) {
            out->lines_before_fault += *at == '\n';
            buffer_add_char(&result, *at);
            at += *at == '{' || *at == '}';
            continue;
        }
        size_t length = strcspn(at + 1, "{}");
        if (*at == '}' || at[length + 1] != '}')
            return FAIL(err, "a lone '%c'; write '%c%c' for a literal one", *at, *at, *at);
        const char *name = str_slice(arena, at + 1, length);
        struct variable *variable = map_get(&by_name, name);
        out->has_unknown_variable = !variable;
        if (!variable)
            return fail_unknown(arena, name, at > text && at[-1] == '$', variables, err);
        if (!map_get(&seen, name))
            VEC_PUSH(arena, &out->used, *variable);
        map_put(arena, &seen, name, variable);
        buffer_add(&result, variable->value);
        if (result.length > EXPANSION_LIMIT)
            break;
        at += length + 1;
    }
    out->text = result.data;
    return result.length <= EXPANSION_LIMIT ||
           FAIL(err, "the expanded command is larger than the limit of 8 MiB");
}
