/* Shell commands that run a failure again. They hold nothing of the inherited environment. */
#ifndef RTEST_COMMAND_REPRODUCE_H
#define RTEST_COMMAND_REPRODUCE_H

#include "command/program.h"

/* For the whole run. NULL if that is too long to be of use. */
const char *reproduce_run(struct arena *arena, const struct run_spec *run,
                          const struct command *command);

/* For one program of it, or one case if `test_case` is not NULL. */
const char *reproduce_program(struct arena *arena, const struct run_spec *run,
                              const struct command *command, const struct program *program,
                              const struct test_case *test_case);

#endif
