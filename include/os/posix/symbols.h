/* Turns the addresses of a process into functions and lines. It serves os/unwind.c. */
#ifndef RTEST_OS_POSIX_SYMBOLS_H
#define RTEST_OS_POSIX_SYMBOLS_H

#include <elfutils/libdwfl.h>

#include "base/frame.h"

struct frame symbols_find_module(Dwfl *session, Dwarf_Addr address);

/* The function and the module, from the symbol table. */
struct frame symbols_find(struct arena *arena, Dwfl *session, Dwarf_Addr address);

/* That frame with its line, after the calls that were inlined into it there. */
frame_list symbols_find_calls(struct arena *arena, Dwfl *session, Dwarf_Addr address);

/* The address of a symbol, or 0. */
Dwarf_Addr symbols_locate(Dwfl_Module *module, const char *name);

#endif
