/* Cuts a stream that arrives in arbitrary pieces into lines, in bounded memory. A line that
 * ends in CR LF is delivered with LF alone. */
#ifndef RTEST_BASE_LINES_H
#define RTEST_BASE_LINES_H

#include "base/buffer.h"

/* A line that outgrows this is delivered in parts. Each later part repeats the end of the one
 * before, so that a search finds any short text whole in one of them. */
enum {
    LINES_LIMIT = 1024 * 1024,
    LINES_OVERLAP = 4096,
};

/* `text` is not NUL-terminated. It ends with its LF, unless the stream or the limit came first. */
typedef void lines_handler(void *context, const char *text, size_t length);

/* A lines_handler whose context is a `struct buffer`. */
void lines_add_to_buffer(void *buffer, const char *bytes, size_t length);

struct lines {
    struct buffer partial;
    lines_handler *handler;
    void *context;
    bool in_blocks; /* hand over as many whole lines at once as there are */
};

struct lines lines_new(struct arena *arena, lines_handler *handler, void *context);
void lines_feed(struct lines *lines, const char *bytes, size_t length);
/* Delivers a last line that has no LF. */
void lines_finish(struct lines *lines);

#endif
