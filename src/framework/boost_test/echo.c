#include "framework/boost_test/echo.h"

#include "os/path.h"
#include "os/writer.h"

struct boost_echo *boost_echo_create(struct arena *arena, const struct observer *observer)
{
    const struct launch *launch = observer->expected.launch;
    const struct boost_echo self = {.observer = observer,
                                    .outputs = launch ? boost_outputs_of(arena, launch)
                                                      : (struct boost_outputs){0},
                                    .for_file = buffer_new(arena)};
    return arena_copy(arena, &self, sizeof self);
}

/* A message has no mark, so one that follows an error cannot be told from a part of that. */
static enum boost_level level_of(enum boost_line_kind kind, enum boost_level previous)
{
    switch (kind) {
    case BOOST_LINE_ENTER:
    case BOOST_LINE_LEAVE:
    case BOOST_LINE_SKIP:
        return BOOST_UNITS;
    case BOOST_LINE_SUCCESS:
        return BOOST_SUCCESSES;
    case BOOST_LINE_WARNING:
        return BOOST_WARNINGS;
    case BOOST_LINE_ERROR:
        return BOOST_ERRORS;
    case BOOST_LINE_BEGIN:
    case BOOST_LINE_FATAL_ERROR:
        return BOOST_FATAL_ERRORS;
    case BOOST_LINE_TEXT:
    case BOOST_LINE_DETAIL:
    case BOOST_LINE_CHECKPOINT:
        return MAX(previous, BOOST_MESSAGES);
    default:
        return BOOST_MESSAGES;
    }
}

static bool has_file(const struct boost_echo *self)
{
    return self->outputs.log_file && self->observer->expected.keeps_other_report;
}

void boost_echo_line(struct boost_echo *self, enum boost_line_kind kind, const char *text)
{
    const struct observer *observer = self->observer;
    enum boost_level level = level_of(kind, self->level);
    self->level = kind == BOOST_LINE_BEGIN ? BOOST_MESSAGES : level;
    bool is_the_cases =
        kind == BOOST_LINE_WARNING || (kind == BOOST_LINE_TEXT && level < BOOST_ERRORS);
    if (level < self->outputs.level)
        return;
    if (has_file(self))
        buffer_add(&self->for_file, text);
    else
        observer->sink.print(observer->sink.context, text,
                             is_the_cases ? observer->open_case : NULL);
}

void boost_echo_finish(const struct boost_echo *self)
{
    struct error ignored; /* as by Boost.Test, when it cannot write its log */
    if (has_file(self))
        writer_write_file(path_join(self->for_file.arena,
                                    self->observer->expected.launch->directory,
                                    self->outputs.log_file),
                          self->for_file.data, &ignored);
}
