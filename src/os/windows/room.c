#include "os/room.h"

#include "os/env.h"
#include "os/quoting.h"
#include "os/windows/command_line.h"

/* For a report's path and a few flags, and for what a batch file puts beside its arguments. */
enum {
    SPARE = 1000
};

static size_t quoted_length(const struct room *room, const char *word)
{
    struct arena scratch = {0};
    struct buffer line = buffer_new(&scratch);
    (room->passes_cmd ? quoting_add_for_cmd : quoting_add)(&line, word);
    size_t length = command_line_length(line.data);
    arena_free(&scratch);
    return length + strlen(" ");
}

/* A batch file is started by its whole path. */
void room_add_program(struct room *room, const char *path)
{
    room->passes_cmd = room->passes_cmd || quoting_is_batch_file(path) || quoting_is_cmd(path);
    room_add_word(room, path);
}

void room_add_word(struct room *room, const char *word)
{
    room->taken += quoted_length(room, word);
}

size_t room_left(const struct room *room)
{
    size_t all = (room->passes_cmd ? LONGEST_FOR_CMD : LONGEST_LINE) - SPARE;
    return all - MIN(all, room->taken);
}

bool room_holds(const struct room *room, const char *word)
{
    return quoted_length(room, word) <= room_left(room);
}

bool room_keeps_letters(const char *word)
{
    while (*word && (unsigned char)*word <= '~')
        word++;
    return !*word;
}

bool env_fits(const char *name, const char *value)
{
    return command_line_length(name) + strlen("=") + command_line_length(value) <= LONGEST_LINE;
}
