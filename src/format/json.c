#include "format/json.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "base/text.h"
#include "format/encoding.h"
#include "os/fs.h"

enum {
    FILE_LIMIT = 1024 * 1024 * 1024,
    NUMBER_SIZE = 32,
    SCALE = 10000, /* for four decimals */
};

/* cJSON's allocator takes no context, so each entry point sets this first. */
static struct arena *current_arena;

static void *allocate(size_t size)
{
    return arena_alloc(current_arena, size);
}

static void keep(void *memory)
{
    (void)memory;
}

static void use_arena(struct arena *arena)
{
    static bool hooked;
    if (!hooked)
        cJSON_InitHooks(&(cJSON_Hooks){allocate, keep});
    hooked = true;
    current_arena = arena;
}

cJSON *json_parse(struct arena *arena, const char *text, size_t length, int *error_line)
{
    use_arena(arena);
    text = str_slice(arena, text, length); /* cJSON takes no length before 1.7.13 */
    const char *end = text;
    cJSON *value = cJSON_ParseWithOpts(text, &end, false);
    while (value && end < text + length && str_is_space(*end))
        end++;
    if (value && end == text + length)
        return value;
    if (error_line) {
        *error_line = 1;
        for (const char *c = text; c < end; c++)
            *error_line += *c == '\n';
    }
    return NULL;
}

static cJSON *read_file(struct buffer *text, const char *path, struct error *err)
{
    bool is_utf8;
    if (!fs_read(path, FILE_LIMIT, text, err))
        return NULL;
    if (!encoding_normalise(text, &is_utf8, err)) {
        error_write_context(err, "%s:1", path);
        return NULL;
    }
    int line = 0;
    cJSON *value = json_parse(text->arena, text->data, text->length, &line);
    if (!value)
        error_write(err, "%s:%d: not valid JSON", path, line);
    return value;
}

cJSON *json_read_file(struct arena *arena, const char *path, struct error *err)
{
    struct buffer text = buffer_new(arena);
    return read_file(&text, path, err);
}

/* cJSON keeps only a number's value, so the text is read again with quotes around each. */
cJSON *json_read_file_as_written(struct arena *arena, const char *path, struct error *err)
{
    struct buffer text = buffer_new(arena);
    struct buffer quoted = buffer_new(arena);
    if (!read_file(&text, path, err))
        return NULL;
    bool in_string = false;
    for (size_t at = 0, length; at < text.length; at += length) {
        const char *next = text.data + at;
        bool is_number = !in_string && (*next == '-' || str_is_digit(*next));
        length = is_number ? strspn(next, DIGITS "+-.eE") : *next == '\\' ? 2 : 1;
        in_string ^= *next == '"';
        buffer_add(&quoted, is_number ? "\"" : "");
        buffer_add_bytes(&quoted, next, length);
        buffer_add(&quoted, is_number ? "\"" : "");
    }
    return json_parse(arena, quoted.data, quoted.length, NULL);
}

const cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

cJSON *json_take(cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_DetachItemFromObjectCaseSensitive(object, key) : NULL;
}

double json_as_number(const cJSON *value)
{
    return cJSON_IsNumber(value) ? MAX(MIN(value->valuedouble, 1e14), -1e14) : 0;
}

unsigned json_as_count(const cJSON *value)
{
    double number = json_as_number(value);
    return (unsigned)MAX(MIN(number, INT32_MAX), 0);
}

double json_number(const cJSON *object, const char *key)
{
    return json_as_number(json_get(object, key));
}

unsigned json_count(const cJSON *object, const char *key)
{
    return json_as_count(json_get(object, key));
}

bool json_flag(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

str_list json_strings(struct arena *arena, const cJSON *value)
{
    str_list list = {0};
    const cJSON *item;
    if (cJSON_IsString(value))
        VEC_PUSH(arena, &list, value->valuestring);
    cJSON_ArrayForEach (item, value)
        if (cJSON_IsString(item))
            VEC_PUSH(arena, &list, item->valuestring);
    return list;
}

static cJSON *attach(cJSON *parent, const char *key, cJSON *value)
{
    if (parent && key)
        cJSON_AddItemToObjectCS(parent, key, value);
    else if (parent)
        cJSON_AddItemToArray(parent, value);
    return value;
}

cJSON *json_add_object(struct arena *arena, cJSON *parent, const char *key)
{
    use_arena(arena);
    return attach(parent, key, cJSON_CreateObject());
}

cJSON *json_add_array(struct arena *arena, cJSON *parent, const char *key)
{
    use_arena(arena);
    return attach(parent, key, cJSON_CreateArray());
}

void json_add_string(struct arena *arena, cJSON *parent, const char *key, const char *text)
{
    use_arena(arena);
    if (text)
        attach(parent, key, cJSON_CreateStringReference(text_clean(arena, text)));
}

void json_add_strings(struct arena *arena, cJSON *parent, const char *key, const str_list *list)
{
    cJSON *array = json_add_array(arena, parent, key);
    VEC_EACH (item, list)
        json_add_string(arena, array, NULL, *item);
}

/* cJSON would read each number back to check its printing, which doubles the cost of a journal.
 * Even printf takes three times as long for a double as for its digits. */
void json_add_number(struct arena *arena, cJSON *parent, const char *key, double value)
{
    long long scaled = fabs(value) < HUGE_VAL ? llround(MIN(fabs(value), 1e14) * SCALE) : 0;
    char text[NUMBER_SIZE] = "0";
    if (scaled > 0) {
        int end = snprintf(text, sizeof text, value < 0 ? "-%lld.%04lld" : "%lld.%04lld",
                           scaled / SCALE, scaled % SCALE);
        while (text[end - 1] == '0')
            end--;
        text[end - (text[end - 1] == '.')] = '\0';
    }
    use_arena(arena);
    attach(parent, key, cJSON_CreateRaw(text));
}

/* Most counts in a journal have one digit. */
void json_add_count(struct arena *arena, cJSON *parent, const char *key, size_t value)
{
    char text[NUMBER_SIZE] = {DIGITS[value % 10]};
    if (value >= 10)
        snprintf(text, sizeof text, "%zu", value);
    use_arena(arena);
    attach(parent, key, cJSON_CreateRaw(text));
}

void json_add_bool(struct arena *arena, cJSON *parent, const char *key, bool value)
{
    use_arena(arena);
    attach(parent, key, cJSON_CreateBool(value));
}

void json_add_flag(struct arena *arena, cJSON *parent, const char *key, bool value)
{
    if (value)
        json_add_bool(arena, parent, key, true);
}

void json_add_null(struct arena *arena, cJSON *parent, const char *key)
{
    use_arena(arena);
    attach(parent, key, cJSON_CreateNull());
}

char *json_print(struct arena *arena, const cJSON *value)
{
    use_arena(arena);
    return cJSON_PrintBuffered(value, 256, false);
}

/* GitHub's runner obeys "##[" anywhere in a line. In JSON it can only be part of a string. */
static void write_defused(struct writer *out, const char *text)
{
    for (const char *at; (at = strstr(text, "##[")); text = at + strlen("##[")) {
        writer_add_bytes(out, text, (size_t)(at - text));
        writer_add(out, "##\\u005b");
    }
    writer_add(out, text);
}

void json_write(struct writer *out, struct arena *arena, const cJSON *value)
{
    use_arena(arena);
    write_defused(out, cJSON_Print(value));
    writer_add(out, "\n");
}

void json_write_with_array(struct writer *out, const cJSON *head, const char *key, size_t count,
                           cJSON *(*item)(const void *context, struct arena *arena, size_t index),
                           const void *context)
{
    struct arena scratch = {0};
    char *text = json_print(&scratch, head);
    text[strlen(text) - 1] = '\0';
    write_defused(out, text);
    writer_printf(out, "%s\"%s\":[", head->child ? "," : "", key);
    const char *separator = "\n";
    for (size_t i = 0; i < count; i++) {
        arena_reset(&scratch);
        const cJSON *value = item(context, &scratch, i);
        if (!value)
            continue;
        writer_add(out, separator);
        write_defused(out, json_print(&scratch, value));
        separator = ",\n";
    }
    writer_add(out, "\n]}\n");
    arena_free(&scratch);
}
