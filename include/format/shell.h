/* As much of the shell's language as it takes to see whether a command is one simple call. */
#ifndef RTEST_FORMAT_SHELL_H
#define RTEST_FORMAT_SHELL_H

#include "base/str.h"

enum shell_shape {
    SHELL_BLANK,    /* only comments and white space */
    SHELL_SIMPLE,   /* words */
    SHELL_COMPOUND, /* operators, redirections, several commands, or broken quoting */
};

struct shell_word {
    const char *source; /* as written */
    const char *value;  /* without its quotes; the shell's own result unless it `expands` */
    bool expands;       /* has a variable, a substitution, a tilde, braces or a glob */
    bool substitutes;   /* expanding it runs a command */
};

struct shell_command {
    enum shell_shape shape;
    VEC(struct shell_word) words; /* of a simple command */
};

struct shell_command shell_parse(struct arena *arena, const char *text);

/* Whether the word has the form NAME=VALUE. */
bool shell_is_assignment(const char *word);
/* Whether the shell itself serves a command of this name. */
bool shell_is_builtin(const char *name);

/* `text` as one word. Returns `text` itself if it needs no quotes. */
const char *shell_quote(struct arena *arena, const char *text);
char *shell_join(struct arena *arena, const str_list *words);

#endif
