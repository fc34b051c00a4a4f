/* What a command's text means where the system's shell is cmd. A simple command means what it does
 * to a POSIX shell, and is started without any. */
#ifndef RTEST_COMMAND_PORTABLE_H
#define RTEST_COMMAND_PORTABLE_H

#include "base/error.h"
#include "os/process.h"

struct portable {
    const char *script;    /* for cmd; NULL if the command is simple */
    str_list words;        /* of a simple command, expanded */
    const char *directory; /* after its `cd` */
    str_list env;
};

/* Fails for a command that neither rtest nor cmd would run as it is meant. */
bool portable_read(struct arena *arena, const char *text, const str_list *env,
                   const char *directory, struct portable *out, struct error *err);

/* For a command that is given in an option, on any system. `launch` comes with its variables and
 * its directory. */
bool portable_launch(struct arena *arena, const char *text, struct launch *launch,
                     struct error *err);

/* Whether portable_launch will take the text. Its program need not exist yet. */
bool portable_check(struct arena *arena, const char *text, struct error *err);

#endif
