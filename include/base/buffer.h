/* A growing string in an arena. `data` is always NUL-terminated, and moves as it grows. */
#ifndef RTEST_BASE_BUFFER_H
#define RTEST_BASE_BUFFER_H

#include "base/str.h"

struct buffer {
    struct arena *arena;
    char *data;
    size_t length;
    size_t capacity;
};

struct buffer buffer_new(struct arena *arena);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Removes the first `length` bytes. */
void buffer_drop(struct buffer *buffer, size_t length);
/* Removes the CRs that stand before an LF. */
void buffer_drop_returns(struct buffer *buffer);

#endif
