/* Help with mistyped names. */
#ifndef RTEST_BASE_SUGGEST_H
#define RTEST_BASE_SUGGEST_H

#include "base/str.h"

/* "; did you mean 'a' or 'b'?" for the choices that resemble `name`, or "". */
const char *suggest(struct arena *arena, const char *name, const str_list *choices);

#endif
