#include "framework/pytest/report.h"

#include "os/fs.h"

static void feed(void *lines, const char *bytes, size_t length)
{
    lines_feed(lines, bytes, length);
}

void pytest_report_read(const char *path, size_t *offset, struct lines *lines)
{
    fs_stream_from(path, offset, feed, lines);
}

const cJSON *pytest_record_parse(struct arena *arena, const char *line, size_t length)
{
    return length > 0 && *line == '{' ? json_parse(arena, line, length, NULL) : NULL;
}

bool pytest_record_is(const cJSON *record, const char *kind)
{
    return str_equal(json_string(record, "kind"), kind);
}

static const char *copy_text(struct arena *arena, const cJSON *record, const char *key)
{
    return str_copy(arena, str_or(json_string(record, key), ""));
}

void pytest_session_keep(struct catalog *catalog, const cJSON *record)
{
    struct arena *arena = catalog->arena;
    if (catalog->adapter_index)
        return;
    const str_list targets = json_strings(arena, json_get(record, "targets"));
    const struct pytest_session session = {
        .root = copy_text(arena, record, "root"),
        .way_to_root = copy_text(arena, record, "way_to_root"),
        .targets = str_list_copy(arena, &targets),
        .interpreter = copy_text(arena, record, "interpreter"),
        .script = copy_text(arena, record, "script"),
        .has_workers = json_flag(record, "has_workers"),
    };
    catalog->adapter_index = arena_copy(arena, &session, sizeof session);
}
