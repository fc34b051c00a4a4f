/* `cmake -P` scripts that start a test program.
 *
 * A script's text does not show which command it starts, and has no fixed place for further
 * arguments. So rtest runs it with execute_process redefined, which puts a shim in front of each
 * command. In a probe the shim only records the command. For a batch it starts rtest's version of
 * it. The script's variables stay as they are, and a checker in the command sees the real program.
 */
#ifndef RTEST_COMMAND_CMAKE_SCRIPT_H
#define RTEST_COMMAND_CMAKE_SCRIPT_H

#include "base/map.h"
#include "command/launcher.h"

/* Zeroed but for its first three members, it is ready. */
struct script_prober {
    struct supervisor *supervisor;
    const char *scratch; /* a prefix for the names of files */
    double time_limit;

    str_list siblings; /* the programs of the tests that differ only in that from the one at hand */
    size_t probes;
    struct map alike;          /* a call -> the probe of another program that stands for it */
    struct map failure_checks; /* a command without its program -> whether a failure gets through */
    struct map latest;         /* a script and its program -> what was last seen of them */
};

/* NULL unless the words call a script. */
const char *cmake_script_name(const str_list *argv);

/* The words, the values of the variables and the items of those, any of which may name a program.
 */
str_list cmake_script_values(struct arena *arena, const str_list *argv);

/* Whether the script is a launcher of `program`, which is one of those values: it starts one
 * command that names it, passes the output on, fails exactly when that command does, and does
 * nothing else. Only a script whose text is harmless is run, a few times, and none of its commands
 * is. */
bool cmake_script_probe(struct arena *arena, struct script_prober *prober,
                        const struct launch *launch, const char *program, struct launcher *out);

/* Replaces `words` by those that make the script start them in the place of its command. */
bool cmake_script_wrap(struct arena *arena, const struct launcher *launcher, const char *scratch,
                       str_list *words, struct error *err);

#endif
