/* The parts of a simple command: `VAR=x env -u Y PROGRAM ARGUMENT...`. */
#ifndef RTEST_COMMAND_CALL_H
#define RTEST_COMMAND_CALL_H

#include "format/shell.h"
#include "os/process.h"

struct call {
    size_t program;    /* its position among the words; their count if there is none */
    str_list settings; /* NAME=VALUE, or a bare NAME to remove */
    bool starts_empty; /* `env -i` */
};

struct call call_parse(struct arena *arena, const str_list *words);
str_list call_environment(struct arena *arena, const struct call *call, const str_list *inherited);

/* What a command would start, as far as its text alone says: no variable is expanded and no program
 * sought, and `env` holds only its own settings. `argv` is empty unless it is a simple call. */
struct launch call_guess(struct arena *arena, const char *command);

/* The words of a simple command, without their quotes and unexpanded. */
str_list call_words(struct arena *arena, const struct shell_command *command);

#endif
