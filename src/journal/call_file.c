#include "journal/call_file.h"

#include "format/json.h"
#include "os/path.h"

static const char *path_of(struct arena *arena, const char *journal)
{
    return path_join(arena, path_parent(arena, journal), "call.json");
}

bool call_file_write(const char *journal, const struct job_call *call, struct error *err)
{
    struct arena arena = {0};
    cJSON *root = json_add_object(&arena, NULL, NULL);
    json_add_string(&arena, root, "directory", call->directory);
    json_add_string(&arena, root, "relative_directory", call->relative_directory);
    json_add_strings(&arena, root, "arguments", &call->arguments);
    bool ok = writer_write_file(path_of(&arena, journal), json_print(&arena, root), err);
    arena_free(&arena);
    return ok;
}

struct job_call call_file_read(struct arena *arena, const char *journal)
{
    struct error ignored;
    const cJSON *root = json_read_file(arena, path_of(arena, journal), &ignored);
    return (struct job_call){json_string(root, "directory"),
                             json_string(root, "relative_directory"),
                             json_strings(arena, json_get(root, "arguments"))};
}
