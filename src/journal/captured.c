#include "journal/captured.h"

#include <stdint.h>

#include "format/json.h"
#include "os/fs.h"

const char *captured_format(struct arena *arena, size_t index, const char *output)
{
    cJSON *object = json_add_object(arena, NULL, NULL);
    json_add_count(arena, object, "index", index);
    json_add_string(arena, object, "output", output);
    return str_concat(arena, json_print(arena, object), "\n", "");
}

const char *captured_find(struct arena *arena, const char *path, size_t index)
{
    struct buffer text = buffer_new(arena);
    struct error ignored; /* what could be read may still have the case */
    fs_read(path, SIZE_MAX, &text, &ignored);
    const str_list lines = str_split(arena, text.data, "\n");
    VEC_EACH (line, &lines) {
        const cJSON *object = json_parse(arena, *line, strlen(*line), NULL);
        if (json_get(object, "index") && json_count(object, "index") == index)
            return json_string(object, "output");
    }
    return NULL;
}
