/* Replaces {NAME} in a command, as Python's format_map does: once, without rescanning. */
#ifndef RTEST_TESTSET_EXPAND_H
#define RTEST_TESTSET_EXPAND_H

#include "testset/testset.h"

enum {
    EXPANSION_LIMIT = 8 * 1024 * 1024
};

struct expansion {
    const char *text;
    variable_list used;
    size_t lines_before_fault; /* on failure: the line breaks that precede the cause */
    bool has_unknown_variable; /* which is that cause */
};

/* Of variables with one name, the last counts. "{{" and "}}" give braces. */
bool expand_variables(struct arena *arena, const char *text, const variable_list *variables,
                      struct expansion *out, struct error *err);

#endif
