/* Reads the text of a CMake script, to tell whether rtest may run it for a look. */
#ifndef RTEST_COMMAND_CMAKE_TEXT_H
#define RTEST_COMMAND_CMAKE_TEXT_H

#include "base/str.h"

/* Whether it does nothing but read, compute, print and call execute_process. Text that cannot be
 * read as CMake's language is not harmless. */
bool cmake_text_is_harmless(struct arena *arena, const char *text);

#endif
