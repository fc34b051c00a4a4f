/* Writes a shell command so that it also works in another checkout of the project. */
#ifndef RTEST_COMMAND_CHECKOUT_H
#define RTEST_COMMAND_CHECKOUT_H

#include "base/str.h"

/* Zeroed, it leaves all paths absolute. */
struct checkout {
    const char *top; /* from which commands are to be run */
    bool is_above;   /* the user is further down, so commands ask git for the top */
};

/* The git checkout that holds the working directory, or else that directory. */
struct checkout checkout_find(struct arena *arena);

/* A command that runs the text, which is for the system's shell, in `directory`, and names nothing
 * inside the checkout by its absolute path. `directory` is absolute, or NULL if the text works
 * anywhere. */
const char *checkout_command(struct arena *arena, const struct checkout *checkout,
                             const char *directory, const char *text);

#endif
