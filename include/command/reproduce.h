/* Shell commands that run a failure again. Of the inherited environment they hold only the
 * variables that select cases. */
#ifndef RTEST_COMMAND_REPRODUCE_H
#define RTEST_COMMAND_REPRODUCE_H

#include "command/checkout.h"
#include "command/program.h"

struct reproduction {
    const struct run_spec *run;
    const struct command *command;
    const struct program *program; /* NULL for the whole run */
    struct case_choice choice;
    const struct checkout *checkout;
    bool needs_ctest;  /* since the test's properties make the failure */
    const char *judge; /* shell words that take the command as their last ones, or NULL */
};

/* NULL if it would be the run's own text, and that is too long to be of use. */
const char *reproduce_command(struct arena *arena, const struct reproduction *self);

#endif
