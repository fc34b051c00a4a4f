/* A command that is more than one call, for a system whose shell is cmd. It was perhaps written for
 * a POSIX shell, so what cmd would take for something else is either spelt anew or refused. */
#ifndef RTEST_COMMAND_CMD_SCRIPT_H
#define RTEST_COMMAND_CMD_SCRIPT_H

#include "base/error.h"

/* Whether only cmd can serve a call of this name. */
bool cmd_script_has_builtin(const char *name);

/* The line for cmd, or NULL. Programs are sought as from `directory`, with the PATH of `env`. */
const char *cmd_script_from(struct arena *arena, const char *text, const str_list *env,
                            const char *directory, struct error *err);

#endif
