#include "os/room.h"

#include "os/env.h"

/* Linux counts an argument as it counts a variable. */
enum {
    LONGEST_STRING = 128 * 1024 - 1
};

void room_add_program(struct room *room, const char *path)
{
    (void)room, (void)path;
}

void room_add_word(struct room *room, const char *word)
{
    (void)room, (void)word;
}

size_t room_left(const struct room *room)
{
    (void)room;
    return LONGEST_STRING;
}

bool room_holds(const struct room *room, const char *word)
{
    return strlen(word) <= room_left(room);
}

bool room_keeps_letters(const char *word)
{
    (void)word;
    return true;
}

bool env_fits(const char *name, const char *value)
{
    return strlen(name) + strlen("=") + strlen(value) <= LONGEST_STRING;
}
