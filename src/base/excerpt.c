#include "base/excerpt.h"

#include "base/text.h"

struct excerpt excerpt_new(struct arena *arena, size_t head_limit, size_t tail_limit)
{
    return (struct excerpt){buffer_new(arena), buffer_new(arena), head_limit, tail_limit, 0};
}

void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length)
{
    excerpt->total += length;
    size_t for_head = MIN(length, excerpt->head_limit - excerpt->head.length);
    buffer_add_bytes(&excerpt->head, bytes, for_head);

    size_t for_tail = MIN(length - for_head, excerpt->tail_limit);
    /* The tail may run over, so that it is moved only once in a while. */
    if (excerpt->tail.length + for_tail > 3 * excerpt->tail_limit)
        buffer_drop(&excerpt->tail, excerpt->tail.length + for_tail - excerpt->tail_limit);
    buffer_add_bytes(&excerpt->tail, bytes + length - for_tail, for_tail);
}

void excerpt_clear(struct excerpt *excerpt)
{
    buffer_truncate(&excerpt->head, 0);
    buffer_truncate(&excerpt->tail, 0);
    excerpt->total = 0;
}

void excerpt_write(const struct excerpt *excerpt, struct buffer *out)
{
    size_t kept = MIN(excerpt->tail.length, excerpt->tail_limit);
    size_t omitted = excerpt->total - excerpt->head.length - kept;
    buffer_add_bytes(out, excerpt->head.data, excerpt->head.length);
    if (omitted > 0)
        buffer_printf(out, "\n[rtest: %zu bytes left out]\n", omitted);
    buffer_add_bytes(out, excerpt->tail.data + excerpt->tail.length - kept, kept);
}

char *excerpt_text(const struct excerpt *excerpt, struct arena *arena)
{
    struct arena scratch = {0};
    struct buffer raw = buffer_new(&scratch);
    struct buffer clean = buffer_new(&scratch);
    excerpt_write(excerpt, &raw);
    text_add_clean(&clean, raw.data, raw.length);
    char *text = str_copy(arena, clean.data);
    arena_free(&scratch);
    return text;
}
