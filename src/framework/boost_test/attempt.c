#include "framework/boost_test/attempt.h"

enum {
    ERROR_LIMIT = 4096
};

struct boost_attempt *boost_attempt_create(struct arena *arena, const char *name)
{
    const struct boost_attempt self = {
        .arena = arena, .outcome.name = str_copy(arena, name), .error = buffer_new(arena)};
    return arena_copy(arena, &self, sizeof self);
}

static void end_error(struct boost_attempt *self)
{
    outcome_add_message(self->arena, &self->outcome, NULL, 0, self->error.data);
    buffer_truncate(&self->error, 0);
}

/* Boost.Test catches signals unless it is told not to, and logs them as fatal errors. */
static enum status status_of_fatal_error(const char *text)
{
    if (str_starts(text, "signal: SIGALRM (timeout"))
        return STATUS_TIMEOUT;
    return str_starts(text, "signal: ") || str_starts(text, "memory access violation")
               ? STATUS_CRASHED
               : STATUS_FAILED;
}

void boost_attempt_read(struct boost_attempt *self, const struct boost_line *line)
{
    if (!self->file && line->number > 0) {
        self->file = str_copy(self->arena, line->file);
        self->line = line->number;
    }
    if (line->kind == BOOST_LINE_FATAL_ERROR) {
        self->was_aborted = true;
        self->outcome.status = status_of_fatal_error(line->text);
    }
    if (line->kind == BOOST_LINE_CHECKPOINT) {
        buffer_printf(&self->error, "\nlast checkpoint at %s:%d%s", line->file, line->number,
                      line->text);
    } else if (line->kind != BOOST_LINE_DETAIL) {
        end_error(self);
        buffer_add(&self->error, line->text);
        self->errors++;
    } else if (self->error.length < ERROR_LIMIT) {
        buffer_printf(&self->error, "\n%s", line->text);
    }
}

struct outcome boost_attempt_finish(struct boost_attempt *self, size_t expected_failures)
{
    end_error(self);
    struct outcome outcome = self->outcome;
    outcome.file = self->file;
    outcome.line = self->line;
    if (self->errors == 0 || self->was_aborted)
        return outcome;
    bool is_expected = self->errors <= expected_failures;
    outcome.status = is_expected ? STATUS_KNOWN_FAILURE : STATUS_FAILED;
    outcome.reason = is_expected ? "Boost.Test's expected_failures()" : NULL;
    return outcome;
}
