/* A command of rtest. Each has a file of its own, and main.c lists them. */
#ifndef RTEST_CLI_COMMAND_H
#define RTEST_CLI_COMMAND_H

#include "cli/arguments.h"
#include "model/result.h"

enum exit_code {
    EXIT_PASSED = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_INCOMPLETE = 3,
    EXIT_EMPTY = 4,
    EXIT_SIGNAL_BASE = 128,
};

struct cli_command {
    const char *name;
    enum command_bit bit;
    const char *usage; /* what follows the name; one form a line */
    const char *summary;
    const char *example;
    bool takes_operands;
    /* Returns the exit code. A message left in `err` is printed. */
    int (*handle)(struct arena *arena, const struct arguments *arguments, struct error *err);
};

extern const struct cli_command command_run;
extern const struct cli_command command_plan;
extern const struct cli_command command_list;
extern const struct cli_command command_explain;
extern const struct cli_command command_lint;
extern const struct cli_command command_tidy;
extern const struct cli_command command_smoke;
extern const struct cli_command command_report;
extern const struct cli_command command_history;
extern const struct cli_command command_diagnose;
extern const struct cli_command command_debug;
extern const struct cli_command command_log;
extern const struct cli_command command_init;

/* A signal outranks the verdict. */
int exit_code_of(enum verdict verdict);

#endif
