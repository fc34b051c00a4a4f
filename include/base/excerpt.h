/* The head and the tail of a stream of any length, in bounded memory. */
#ifndef RTEST_BASE_EXCERPT_H
#define RTEST_BASE_EXCERPT_H

#include "base/buffer.h"

struct excerpt {
    struct buffer head;
    struct buffer tail;
    size_t head_limit;
    size_t tail_limit;
    size_t total; /* bytes seen */
};

/* Sizes for the output that a result carries. */
enum {
    EXCERPT_HEAD = 8 * 1024,
    EXCERPT_TAIL = 24 * 1024,
};

struct excerpt excerpt_new(struct arena *arena, size_t head_limit, size_t tail_limit);
void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length);
void excerpt_clear(struct excerpt *excerpt);

/* Adds what was kept, as it came, with a line that says how much was left out. */
void excerpt_write(const struct excerpt *excerpt, struct buffer *out);
/* The same as clean text. */
char *excerpt_text(const struct excerpt *excerpt, struct arena *arena);

#endif
