/* Catch2's command line. */
#ifndef RTEST_FRAMEWORK_CATCH2_OPTIONS_H
#define RTEST_FRAMEWORK_CATCH2_OPTIONS_H

#include "framework/console_tally.h"

/* What an argument is for. They are bits, so that several can be asked about at once. */
enum catch2_role {
    CATCH2_SPEC = 1 << 0,
    CATCH2_SPEC_FILE = 1 << 1,
    CATCH2_SHARD = 1 << 2,
    CATCH2_REPORTER = 1 << 3,
    CATCH2_OUT = 1 << 4,
    CATCH2_ORDER = 1 << 5,
    CATCH2_DURATIONS = 1 << 6,
    CATCH2_APPEARANCE = 1 << 7,
    CATCH2_ALLOW_NONE = 1 << 8,
    CATCH2_QUERY = 1 << 9,    /* it prints help or a list */
    CATCH2_UNKNOWN = 1 << 10, /* an option of the program's own */
    CATCH2_UNSURE = 1 << 11,  /* the word after one: its value, or a spec */
    CATCH2_SEED = 1 << 12,
    CATCH2_OTHER = 1 << 13,

    CATCH2_SELECTION = CATCH2_SPEC | CATCH2_SPEC_FILE | CATCH2_SHARD,
    CATCH2_REPORTING = CATCH2_REPORTER | CATCH2_OUT,
};

struct catch2_argument {
    unsigned role;
    const char *value; /* "" if it has none */
    size_t first;      /* its words */
    size_t count;
};

struct catch2_arguments {
    const str_list *words; /* from the program on */
    VEC(struct catch2_argument) list;
    unsigned roles; /* of all of them */
};

struct catch2_arguments catch2_parse(struct arena *arena, const str_list *words);

/* The words of the arguments that have one of these roles; and the program with all the others. */
str_list catch2_words_of(struct arena *arena, const struct catch2_arguments *arguments,
                         unsigned roles);
str_list catch2_without(struct arena *arena, const struct catch2_arguments *arguments,
                        unsigned roles);

struct catch2_reporters {
    enum reporter_kind kind; /* of the one that tells most; the console if the command names none */
    const char *its_file;    /* NULL for the output */
    const char *any_file;    /* that one of them writes, or NULL */
};

struct catch2_reporters catch2_reporters(struct arena *arena,
                                         const struct catch2_arguments *arguments);

#endif
