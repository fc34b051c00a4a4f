/* The names that gcc and clang give to C++ functions, as the source spells them. */
#ifndef RTEST_OS_DEMANGLE_H
#define RTEST_OS_DEMANGLE_H

#include "base/str.h"

/* Any other name stays as it is, and so does NULL. */
const char *demangle(struct arena *arena, const char *symbol);

#endif
