/* Recognises a call of `rtest run`, directly or through the rtest.py that comes with it. */
#ifndef RTEST_COMMAND_RTEST_CALL_H
#define RTEST_COMMAND_RTEST_CALL_H

#include "os/process.h"

/* The position in `argv` at which its options start, or 0 if it is no such call. */
size_t rtest_call_options(const struct launch *launch);

#endif
