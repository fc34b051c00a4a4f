#include "import/text_file.h"

#include "format/encoding.h"
#include "os/fs.h"

enum {
    HEAD_LIMIT = 256 * 1024,
    UTF16_LIMIT = 512 * 1024 * 1024,
};

const char *text_file_head(struct arena *arena, const char *path, struct error *err)
{
    struct buffer head = buffer_new(arena);
    /* A longer file fails the read, but leaves its start, which may end inside a character. */
    if (!fs_read(path, HEAD_LIMIT, &head, err) && head.length == 0)
        return NULL;
    encoding_normalise(&head, &(bool){false}, err);
    return head.length > 0 && !*head.data ? "?" : head.data;
}

bool text_file_stream(const char *path, lines_handler *handler, void *context, struct error *err)
{
    struct arena arena = {0};
    struct buffer text = buffer_new(&arena);
    fs_read(path, HEAD_LIMIT, &text, err);
    bool ok;
    if (encoding_is_utf16(text.data, text.length)) {
        buffer_truncate(&text, 0);
        ok = fs_read(path, UTF16_LIMIT, &text, err) &&
             (encoding_normalise(&text, &(bool){false}, err) || FAIL_CONTEXT(err, "%s", path));
        handler(context, text.data, text.length);
    } else {
        ok = fs_stream(path, handler, context, err);
    }
    arena_free(&arena);
    return ok;
}
