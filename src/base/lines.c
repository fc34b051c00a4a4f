#include "base/lines.h"

#include "base/bytes.h"

void lines_add_to_buffer(void *buffer, const char *bytes, size_t length)
{
    buffer_add_bytes(buffer, bytes, length);
}

struct lines lines_new(struct arena *arena, lines_handler *handler, void *context)
{
    return (struct lines){.partial = buffer_new(arena), .handler = handler, .context = context};
}

void lines_finish(struct lines *lines)
{
    buffer_drop_returns(&lines->partial);
    if (lines->partial.length > 0)
        lines->handler(lines->context, lines->partial.data, lines->partial.length);
    buffer_truncate(&lines->partial, 0);
}

void lines_feed(struct lines *lines, const char *bytes, size_t length)
{
    struct buffer *partial = &lines->partial;
    const char *newline;
    bool has_return = memchr(bytes, '\r', length) != NULL;
    while ((newline = memchr(bytes, '\n', length))) {
        if (lines->in_blocks && partial->length == 0)
            newline = bytes_find_last(bytes, length, '\n');
        size_t size = (size_t)(newline - bytes) + 1;
        if (partial->length > 0 || (has_return && memchr(bytes, '\r', size))) {
            buffer_add_bytes(partial, bytes, size);
            lines_finish(lines);
        } else {
            lines->handler(lines->context, bytes, size);
        }
        bytes += size;
        length -= size;
    }
    buffer_add_bytes(partial, bytes, length);
    if (partial->length > LINES_LIMIT) {
        lines->handler(lines->context, partial->data, partial->length);
        buffer_drop(partial, partial->length - LINES_OVERLAP);
    }
}
