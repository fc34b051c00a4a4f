/* Expands the words of a simple command as a POSIX shell does, for a system that has none. It knows
 * $NAME, ${NAME}, ${NAME:-WORD}, ${NAME-WORD}, a leading ~, and patterns of file names. */
#ifndef RTEST_COMMAND_EXPANSION_H
#define RTEST_COMMAND_EXPANSION_H

#include "base/error.h"
#include "format/shell.h"

/* Fails for any other expansion, and for a backslash that looks like part of a Windows path. */
bool expansion_of_words(struct arena *arena, const shell_word_list *words, const str_list *env,
                        const char *directory, str_list *out, struct error *err);

#endif
