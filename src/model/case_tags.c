#include "model/case_tags.h"

#include "format/glob.h"

str_list case_tags_split(struct arena *arena, const char *tags)
{
    return str_split(arena, tags, "[]");
}

bool case_tags_match(const char *tags, const char *glob)
{
    if (!tags)
        return false;
    struct arena scratch = {0};
    const str_list names = case_tags_split(&scratch, str_lower(&scratch, tags));
    const char *pattern = str_lower(&scratch, glob);
    bool matches = false;
    VEC_EACH (name, &names)
        matches = matches || glob_match(pattern, *name);
    arena_free(&scratch);
    return matches;
}

void case_tags_to_json(struct arena *arena, cJSON *object, const char *tags)
{
    if (!tags)
        return;
    const str_list names = case_tags_split(arena, tags);
    json_add_strings(arena, object, "tags", &names);
}

const char *case_tags_from_json(struct arena *arena, const cJSON *object)
{
    const str_list names = json_strings(arena, json_get(object, "tags"));
    return names.count > 0 ? str_concat(arena, "[", str_join(arena, &names, "]["), "]") : NULL;
}
