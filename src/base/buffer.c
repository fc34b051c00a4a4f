#include "base/buffer.h"

#include <stdio.h>

enum {
    FIRST_CAPACITY = 32
};

struct buffer buffer_new(struct arena *arena)
{
    return (struct buffer){arena, arena_alloc(arena, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

static char *extend(struct buffer *buffer, size_t length)
{
    size_t needed = buffer->length + length + 1;
    if (needed > buffer->capacity) {
        size_t capacity = MAX(needed, buffer->capacity * 2);
        buffer->data = arena_grow(buffer->arena, buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
    char *added = buffer->data + buffer->length;
    buffer_truncate(buffer, buffer->length + length);
    return added;
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length)
{
    if (length > 0)
        memcpy(extend(buffer, length), bytes, length);
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    *extend(buffer, 1) = c;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    va_start(arguments, format);
    vsnprintf(extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void buffer_truncate(struct buffer *buffer, size_t length)
{
    buffer->length = length;
    buffer->data[length] = '\0';
}

void buffer_drop(struct buffer *buffer, size_t length)
{
    memmove(buffer->data, buffer->data + length, buffer->length - length);
    buffer_truncate(buffer, buffer->length - length);
}

void buffer_drop_returns(struct buffer *buffer)
{
    char *data = buffer->data;
    if (!memchr(data, '\r', buffer->length))
        return;
    size_t kept = 0;
    for (size_t at = 0; at < buffer->length; at++) {
        while (data[at] == '\n' && kept > 0 && data[kept - 1] == '\r')
            kept--;
        data[kept++] = data[at];
    }
    buffer_truncate(buffer, kept);
}
