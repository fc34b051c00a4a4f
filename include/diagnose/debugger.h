/* Starts a case under a debugger, so that it stops at its failure. */
#ifndef RTEST_DIAGNOSE_DEBUGGER_H
#define RTEST_DIAGNOSE_DEBUGGER_H

#include "diagnose/subject.h"

/* For an open subject. `debugger` is its command. A case that fails only after others gets those
 * before it. */
bool debugger_launch(struct subject *subject, const str_list *debugger, struct launch *out,
                     struct error *err);

/* The first of the system's usual ones that is installed, or else the first. */
const char *debugger_default(struct arena *arena);

#endif
