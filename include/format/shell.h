/* As much of the shell's language as it takes to see whether a command is one simple call. */
#ifndef RTEST_FORMAT_SHELL_H
#define RTEST_FORMAT_SHELL_H

#include "base/str.h"

enum shell_shape {
    SHELL_BLANK,    /* only comments and white space */
    SHELL_SIMPLE,   /* words, perhaps after `cd DIR &&`, and with `2>&1` */
    SHELL_COMPOUND, /* operators, redirections, several commands, or broken quoting */
};

struct shell_word {
    const char *source; /* as written */
    const char *value;  /* without its quotes; the shell's own result unless it `expands` */
    bool expands;       /* has a variable, a substitution, a tilde, braces or a glob */
    bool substitutes;   /* expanding it runs a command */
};

typedef VEC(struct shell_word) shell_word_list;

struct shell_command {
    enum shell_shape shape;
    /* The rest is for a simple command. */
    shell_word_list words;
    struct shell_word directory; /* of its `cd`; `source` is NULL if it has none */
    bool joins_streams;          /* by `2>&1` */
};

struct shell_command shell_parse(struct arena *arena, const char *text);

typedef VEC(shell_word_list) shell_call_list;

/* The words of each call in `CALL || CALL ...`, among them the targets of redirections. It is empty
 * if the text has any other operator, or a second command. */
shell_call_list shell_alternatives(struct arena *arena, const char *text);

/* Whether the program is a shell that speaks this language. */
bool shell_is_posix(const char *path);
/* Whether the word has the form NAME=VALUE. */
bool shell_is_assignment(const char *word);
/* Whether the shell itself serves a command of this name. */
bool shell_is_builtin(const char *name);

/* What words as written mean, as far as that shows without expanding them. */
str_list shell_values(struct arena *arena, const str_list *sources);

/* `text` as one word. Returns `text` itself if it needs no quotes. */
const char *shell_quote(struct arena *arena, const char *text);
char *shell_join(struct arena *arena, const str_list *words);

/* As a user has to type them into the system's own shell: any text as one word, and a simple
 * command that has no expansions. */
const char *shell_word_for_user(struct arena *arena, const char *text);
const char *shell_for_user(struct arena *arena, const char *text);

#endif
