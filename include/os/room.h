/* Whether a selection of cases still fits on a command line. Linux limits each word. Windows limits
 * the whole line as it is quoted, and more tightly if cmd reads it. */
#ifndef RTEST_OS_ROOM_H
#define RTEST_OS_ROOM_H

#include "base/str.h"

/* Zeroed, the line is empty. */
struct room {
    size_t taken;
    bool passes_cmd;
};

/* Names a program that the line will pass through. All come before the first word. */
void room_add_program(struct room *room, const char *path);
void room_add_word(struct room *room, const char *word);

/* About the length of the longest word that fits. Both leave a little for the short options that
 * rtest adds to every process. */
size_t room_left(const struct room *room);
bool room_holds(const struct room *room, const char *word);

/* Whether any program gets this argument or variable as it is. Windows gives it to most of them in
 * the ANSI code page, while the names of their cases are in UTF-8. */
bool room_keeps_letters(const char *word);

#endif
