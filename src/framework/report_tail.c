#include "framework/report_tail.h"

#include "base/bytes.h"
#include "os/fs.h"

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct report_tail *self = context;
    buffer_add_char(&self->open_elements, '<');
    buffer_add(&self->open_elements, name);
    buffer_add_char(&self->open_elements, '>');
    self->has_begun = true;
    self->is_closed = false;
    if (self->is_muted)
        return;
    if (str_equal(name, self->syntax->case_element)) {
        buffer_truncate(&self->around_verdict, 0);
        buffer_add(&self->around_verdict, self->open_elements.data);
    }
    self->syntax->handlers.start(self->context, name, tag);
}

static void on_text(void *context, const char *text, size_t length)
{
    const struct report_tail *self = context;
    self->syntax->handlers.text(self->context, text, length);
}

static void on_end(void *context, const char *name)
{
    struct report_tail *self = context;
    buffer_truncate(&self->open_elements, self->open_elements.length - strlen(name) - strlen("<>"));
    self->is_closed = self->open_elements.length == 0;
    self->syntax->handlers.end(self->context, name);
}

static void start_parser(struct report_tail *self)
{
    static const struct xml_handlers handlers = {on_start, on_text, on_end};
    arena_free(&self->parser_arena);
    self->parser = xml_stream_open(&self->parser_arena, "", &handlers, self);
    buffer_truncate(&self->open_elements, 0);
    self->is_garbled = false;
}

static void resume(struct report_tail *self)
{
    bool was_closed = self->is_closed;
    start_parser(self);
    self->is_muted = true;
    xml_stream_feed(self->parser, self->around_verdict.data, self->around_verdict.length);
    self->is_muted = false;
    self->syntax->resume(self->context, was_closed);
}

/* Each piece that the parser gets ends before a verdict, so that a fault costs no more than that.
 */
static void feed(void *context, const char *bytes, size_t length)
{
    struct report_tail *self = context;
    const char *verdict = self->syntax->verdict_start;
    buffer_add_bytes(&self->pending, bytes, length);
    const char *last = bytes_find_last(bytes, length, '>');
    if (!last)
        return;
    const char *at = self->pending.data;
    const char *end = at + self->pending.length - (size_t)(bytes + length - last - 1);
    for (const char *next; at < end; at = next) {
        next = str_or(bytes_find(at + 1, (size_t)(end - at - 1), verdict), end);
        if ((self->is_garbled || self->is_closed) && self->around_verdict.length > 0 &&
            str_starts(at, verdict))
            resume(self);
        self->is_garbled = !xml_stream_feed(self->parser, at, (size_t)(next - at));
    }
    buffer_drop(&self->pending, (size_t)(end - self->pending.data));
}

void report_tail_init(struct report_tail *self, struct arena *arena,
                      const struct report_syntax *syntax, void *context)
{
    *self = (struct report_tail){.syntax = syntax,
                                 .context = context,
                                 .pending = buffer_new(arena),
                                 .open_elements = buffer_new(arena),
                                 .around_verdict = buffer_new(arena)};
    arena_adopt(arena, &self->parser_arena);
}

void report_tail_read(struct report_tail *self, const char *path)
{
    if (!self->parser)
        start_parser(self);
    fs_stream_from(path, &self->offset, feed, self);
}
