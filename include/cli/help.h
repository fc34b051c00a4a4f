/* The text of --help. */
#ifndef RTEST_CLI_HELP_H
#define RTEST_CLI_HELP_H

#include "cli/command.h"
#include "os/writer.h"

void help_overview(struct writer *out, const struct cli_command *const *commands, size_t count);
void help_command(struct writer *out, const struct cli_command *command);

#endif
