#include "model/packed_names.h"

#include <stdlib.h>

size_t packed_names_shared(const char *previous, const char *name)
{
    size_t shared = 0;
    while (previous[shared] && (unsigned char)previous[shared] < 0x80 &&
           previous[shared] == name[shared])
        shared++;
    return shared;
}

const char *packed_names_pack(struct arena *arena, const char *previous, const char *name)
{
    size_t shared = packed_names_shared(previous, name);
    return str_format(arena, "%zu %s", shared, name + shared);
}

str_list packed_names_unpack(struct arena *arena, const str_list *packed)
{
    str_list names = {0};
    const char *name = "";
    VEC_EACH (text, packed) {
        char *rest;
        size_t shared = strtoul(*text, &rest, 10);
        if (*rest != ' ' || shared > strlen(name))
            break;
        name = str_format(arena, "%.*s%s", (int)shared, name, rest + 1);
        VEC_PUSH(arena, &names, name);
    }
    return names;
}
