/* Launchers: programs such as `timeout` or `mpirun`, which start the command that follows them.
 *
 * The rest of rtest works on a launch of the test program itself, with the environment and the
 * directory that it would get. The launchers are put back around it when it is started. */
#ifndef RTEST_COMMAND_LAUNCHER_H
#define RTEST_COMMAND_LAUNCHER_H

#include "base/error.h"
#include "os/process.h"
#include "os/room.h"

struct framework;

enum launcher_kind {
    LAUNCHER_PLAIN,
    LAUNCHER_TIMEOUT,
    LAUNCHER_CHECKER, /* it reports faults of the program, as valgrind does */
    LAUNCHER_RANKS,   /* it starts several processes, as mpirun does */
    LAUNCHER_SCRIPT,  /* cmake -P */
    LAUNCHER_UNKNOWN, /* rtest cannot read its words, so it may set anything for the program */
};

enum {
    LAUNCHER_TIMEOUT_STATUS = 124
};

struct launcher {
    enum launcher_kind kind;
    str_list words; /* up to the command that it starts; all of them for a script */

    const char *option_for_parts; /* that it needs when only some of the cases run, or NULL */
    bool is_mpirun;
    bool is_valgrind;

    /* What it changes for that command. */
    str_list settings; /* NAME=VALUE, or a bare NAME to remove */
    bool starts_empty;
    const char *directory; /* absolute, or NULL */

    /* Of a script. */
    const char *program; /* as its words name it */
    str_list command;    /* that it was seen to start */
};

/* The launchers of one program. Zeroed, there are none. */
struct launchers {
    VEC(struct launcher) stack; /* the outermost first */
    struct launch outer;        /* the environment and the directory of that one */
    str_list inner_env;         /* what the program gets from them */
};

/* Adds an innermost launcher, and applies its changes to `launch`, which is what it starts. */
void launchers_push(struct arena *arena, struct launchers *launchers,
                    const struct launcher *launcher, struct launch *launch);

/* Whether it leaves the environment and the directory alone. */
bool launcher_only_wraps(const struct launcher *launcher);

bool launchers_have(const struct launchers *launchers, enum launcher_kind kind);

/* Whether a variable that is given to the outermost one reaches the program. */
bool launchers_pass_environment(const struct launchers *launchers);

/* What they and the program's own words leave of a command line for a selection of cases. The
 * program's filter does not count, since that selection replaces it. `framework` may be NULL. */
struct room launchers_room(const struct launchers *launchers, const struct launch *launch,
                           const struct framework *framework);

/* How to start one process. */
struct wrapping {
    const char *scratch; /* a prefix for the names of files */
    bool skips_checkers; /* it runs no case, so there is nothing to check or to measure */
    bool is_part;        /* it runs only some of the command's cases */
    const char *report;  /* a file that the launch names, and that each rank needs for itself */
};

/* Turns a launch of the program into one of its outermost launcher. The program gets the launch's
 * arguments and variables, whatever the launchers set. */
bool launchers_wrap(struct arena *arena, const struct launchers *launchers,
                    const struct wrapping *wrapping, struct launch *launch, struct error *err);

/* Open MPI's launchers share one directory on each node, and each removes it when it finds it
 * empty, even while another is about to use it. This starts the launcher once, alone, to put an
 * empty folder there. The site's choice of place, and the launcher's of nodes, then hold by
 * themselves. Returns whether there is such a launcher. */
bool launchers_hold_mpi_directory(struct arena *arena, struct launchers launchers,
                                  struct supervisor *supervisor, const char *scratch,
                                  double time_limit);

#endif
