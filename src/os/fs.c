#include "os/fs.h"

#include <errno.h>
#include <stdint.h>

#include "os/file.h"
#include "os/path.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    SMALL_FILE_LIMIT = 256 * 1024 * 1024,
};

char *fs_glob_literal(struct arena *arena, const char *path)
{
    struct buffer literal = buffer_new(arena);
    for (const char *c = path; *c; c++) {
        bool is_escape = *c == '\\' && !strchr(PATH_SEPARATORS, *c);
        buffer_add(&literal, is_escape ? "\\" : "");
        buffer_printf(&literal, strchr("*?[", *c) ? "[%c]" : "%c", *c);
    }
    return literal.data;
}

static bool stream_up_to(const char *path, size_t *offset, size_t limit, lines_handler *handler,
                         void *context, struct error *err)
{
    file_handle file = file_open(path, TO_READ);
    if (file == NO_FILE)
        return FAIL_ERRNO(err, "%s", path);
    char chunk[CHUNK_SIZE];
    bool ok = *offset == 0 || file_seek(file, *offset) || FAIL_ERRNO(err, "%s", path);
    for (ptrdiff_t size; ok && (size = file_read(file, chunk, sizeof chunk)) != 0;) {
        if (size < 0)
            ok = FAIL_ERRNO(err, "%s", path);
        else if ((*offset += (size_t)size) > limit)
            ok = FAIL(err, "%s: larger than the limit of %zu MiB", path, limit >> 20);
        else
            handler(context, chunk, (size_t)size);
    }
    file_close(file);
    return ok;
}

bool fs_stream(const char *path, lines_handler *handler, void *context, struct error *err)
{
    return stream_up_to(path, &(size_t){0}, SIZE_MAX, handler, context, err);
}

void fs_stream_from(const char *path, size_t *offset, lines_handler *handler, void *context)
{
    struct error ignored;
    stream_up_to(path, offset, SIZE_MAX, handler, context, &ignored);
}

static void feed(void *lines, const char *bytes, size_t length)
{
    lines_feed(lines, bytes, length);
}

void fs_feed_lines(const char *path, size_t *offset, struct lines *lines)
{
    fs_stream_from(path, offset, feed, lines);
}

bool fs_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    return stream_up_to(path, &(size_t){0}, limit, lines_add_to_buffer, out, err);
}

void fs_read_part(const char *path, size_t offset, size_t length, struct buffer *out)
{
    struct arena scratch = {0};
    char *bytes = arena_alloc(&scratch, length + 1);
    file_handle file = file_open(path, TO_PEEK);
    ptrdiff_t count =
        file != NO_FILE && file_seek(file, offset) ? file_read(file, bytes, length) : 0;
    buffer_add_bytes(out, bytes, (size_t)MAX(count, 0));
    if (file != NO_FILE)
        file_close(file);
    arena_free(&scratch);
}

char *fs_read_or_null(struct arena *arena, const char *path)
{
    struct buffer content = buffer_new(arena);
    struct error ignored;
    if (!fs_read(path, SMALL_FILE_LIMIT, &content, &ignored))
        return NULL;
    buffer_drop_returns(&content);
    return content.data;
}

bool fs_make_directories(const char *path, struct error *err)
{
    if (fs_is_directory(path))
        return true;
    struct arena scratch = {0};
    char *prefix = str_concat(&scratch, path_join(&scratch, path, ""), "/", "");
    bool ok = true;
    for (char *slash = prefix + path_root_length(prefix); ok && (slash = strchr(slash, '/'));
         slash++) {
        *slash = '\0';
        if (!file_make_directory(prefix) && errno != EEXIST && !fs_is_directory(prefix))
            ok = FAIL_ERRNO(err, "cannot create %s", prefix);
        *slash = '/';
    }
    arena_free(&scratch);
    return ok && (fs_is_directory(path) || FAIL(err, "%s is not a directory", path));
}
