#include "framework/recent_output.h"

#include "base/excerpt.h"

enum {
    RECENT_LIMIT = 64 * 1024
};

void recent_output_init(struct recent_output *self, struct arena *arena, struct observer *observer)
{
    *self = (struct recent_output){.observer = observer, .text = buffer_new(arena)};
    arena_adopt(arena, &self->waiting_arena);
}

static void drop(struct recent_output *self, size_t length)
{
    buffer_drop(&self->text, length);
    self->seen -= MIN(self->seen, length);
    self->expired -= MIN(self->expired, length);
}

void recent_output_add(struct recent_output *self, const char *line, size_t length)
{
    buffer_add_bytes(&self->text, line, length);
    if (self->text.length > 2 * (size_t)RECENT_LIMIT)
        drop(self, self->text.length - RECENT_LIMIT);
}

void recent_output_before_look(struct recent_output *self)
{
    recent_output_flush(self);
    drop(self, self->expired);
}

void recent_output_after_look(struct recent_output *self)
{
    self->expired = self->observer->ended > self->ended ? self->seen : 0;
    self->ended = self->observer->ended;
    self->seen = self->text.length;
}

void recent_output_tell(struct recent_output *self, struct outcome outcome)
{
    const struct observer_sink *sink = &self->observer->sink;
    bool has_failed = status_is_failure(outcome.status);
    if (has_failed)
        VEC_PUSH(&self->waiting_arena, &self->waiting,
                 outcome_copy(&self->waiting_arena, &outcome));
    outcome.provisional = has_failed;
    sink->tell(sink->context, &outcome);
}

void recent_output_flush(struct recent_output *self)
{
    const struct observer_sink *sink = &self->observer->sink;
    struct arena scratch = {0};
    VEC_EACH (outcome, &self->waiting) {
        arena_reset(&scratch);
        outcome->output = recent_output_text(self, &scratch, outcome->output);
        sink->tell(sink->context, outcome);
    }
    arena_free(&scratch);
    arena_free(&self->waiting_arena);
    self->waiting = (outcome_list){0};
}

const char *recent_output_text(const struct recent_output *self, struct arena *arena,
                               const char *captured)
{
    struct excerpt output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL);
    /* A console prints what was captured by itself. */
    if (!strstr(self->text.data, captured))
        excerpt_add(&output, captured, strlen(captured));
    excerpt_add(&output, self->text.data, self->text.length);
    const char *text = excerpt_text(&output, arena);
    return text[strspn(text, WHITE_SPACE)] ? text : "";
}
