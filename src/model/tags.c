#include "model/tags.h"

#include "base/text.h"

bool tag_parse(struct arena *arena, const char *text, struct tag *out, struct error *err)
{
    size_t length = 0;
    while (str_is_word(text[length]) || text[length] == '-' || text[length] == '.')
        length++;
    if (length == 0 || text[length] != '=' || !text[length + 1] || text[length + 1] == '=')
        return FAIL(err, "'%s' is not of the form KEY=VALUE", text);
    *out = (struct tag){str_slice(arena, text, length), text + length + 1};
    return true;
}

const char *tags_get(const tag_list *tags, const char *key)
{
    VEC_EACH (tag, tags)
        if (str_equal(tag->key, key))
            return tag->value;
    return NULL;
}

void tags_set(struct arena *arena, tag_list *tags, const char *key, const char *value)
{
    struct tag copy = {str_copy(arena, key), str_copy(arena, value)};
    VEC_EACH (tag, tags) {
        if (str_equal(tag->key, key)) {
            *tag = copy;
            return;
        }
    }
    VEC_PUSH(arena, tags, copy);
}

tag_list tags_copy(struct arena *arena, const tag_list *tags)
{
    tag_list copy = {0};
    VEC_EACH (tag, tags)
        VEC_PUSH(arena, &copy,
                 (struct tag){str_copy(arena, tag->key), str_copy(arena, tag->value)});
    return copy;
}

char *tags_format(struct arena *arena, const tag_list *tags)
{
    struct buffer text = buffer_new(arena);
    VEC_EACH (tag, tags)
        buffer_printf(&text, "%s%s=%s", text.length ? " " : "", tag->key, tag->value);
    return text.data;
}

void tags_to_json(struct arena *arena, cJSON *parent, const char *key, const tag_list *tags)
{
    cJSON *object = json_add_object(arena, parent, key);
    VEC_EACH (tag, tags)
        json_add_string(arena, object, text_clean(arena, tag->key), tag->value);
}

tag_list tags_from_json_strings(struct arena *arena, const cJSON *object)
{
    tag_list tags = {0};
    const cJSON *member;
    cJSON_ArrayForEach (member, object)
        if (member->string && cJSON_IsString(member))
            VEC_PUSH(arena, &tags, (struct tag){member->string, member->valuestring});
    return tags;
}

tag_list tags_from_json(struct arena *arena, const cJSON *object)
{
    tag_list tags = {0};
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        const char *value = cJSON_GetStringValue(member);
        if (cJSON_IsNumber(member) || cJSON_IsBool(member))
            value = json_print(arena, member);
        if (member->string && !str_is_empty(value))
            tags_set(arena, &tags, member->string, value);
    }
    return tags;
}

const char *tags_cell(struct arena *arena, const tag_list *tags)
{
    str_list parts = {0};
    VEC_EACH (tag, tags)
        if (!str_equal(tag->key, "runner") && !str_equal(tag->key, "shard"))
            VEC_PUSH(arena, &parts,
                     str_format(arena, "%zu:%s=%zu:%s", strlen(tag->key), tag->key,
                                strlen(tag->value), tag->value));
    str_list_sort(&parts);
    return str_join(arena, &parts, "");
}
