/* CMake code that redefines execute_process, so that rtest gets between a script and the program
 * that it starts. It needs no shell. */
#ifndef RTEST_COMMAND_CMAKE_PRELUDE_H
#define RTEST_COMMAND_CMAKE_PRELUDE_H

#include "base/str.h"

#define CMAKE_PRELUDE_OUTPUT "rtest probes this script"
#define CMAKE_PRELUDE_SEPARATOR "\x1e"

/* No command really runs. Each seems to print that text and to exit with `status`. If the script
 * has just one, and that names `program`, the file `record` gets these, each ended by the
 * separator: its working directory, the number of its words, those, and for status 0 its variables.
 * Otherwise the file is empty or absent. */
const char *cmake_prelude_to_probe(struct arena *arena, const char *program, int status,
                                   const char *record);

/* The command that names `program` was `seen` in a probe, and is to become `wanted`. */
const char *cmake_prelude_to_run(struct arena *arena, const char *program, const str_list *seen,
                                 const str_list *wanted);

#endif
