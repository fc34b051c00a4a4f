/* Finds the programs that a CMake script treats alike.
 *
 * A probe costs a start of cmake, and a tree can give hundreds of programs to one script. Its text
 * may single some out by name, so one probe cannot simply stand for all. Instead, one cmake runs
 * the script for each program in turn, starts nothing, and compares the commands that it would
 * start.
 */
#ifndef RTEST_COMMAND_CMAKE_REPLAY_H
#define RTEST_COMMAND_CMAKE_REPLAY_H

#include "command/cmake_script.h"

/* The words with `other` wherever they have `program`. */
str_list cmake_replay_words(struct arena *arena, const str_list *words, const char *program,
                            const char *other);

/* Equal for calls that differ only in their programs. */
const char *cmake_replay_key(struct arena *arena, const str_list *argv, const char *program);

/* Those of the prober's `siblings` for which the script does just what it does for `program`.
 * `text` is the script's, and must be harmless. `script` is the position of its name in the launch.
 */
str_list cmake_replay(struct arena *arena, struct script_prober *prober, struct launch launch,
                      size_t script, const char *text, const char *program);

#endif
