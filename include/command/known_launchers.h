/* The launchers that rtest knows by name, and how to read their words. */
#ifndef RTEST_COMMAND_KNOWN_LAUNCHERS_H
#define RTEST_COMMAND_KNOWN_LAUNCHERS_H

#include "command/launcher.h"

/* Reads the launcher that `launch` starts with. Fails if it is none, or starts no one command. */
bool known_launcher_read(struct arena *arena, const struct launch *launch, struct launcher *out);

#endif
