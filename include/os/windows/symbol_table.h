/* The names of functions that MinGW's linker leaves in a program. Windows' dbghelp does not read
 * them, and they are all that such a program has in place of a PDB. */
#ifndef RTEST_OS_WINDOWS_SYMBOL_TABLE_H
#define RTEST_OS_WINDOWS_SYMBOL_TABLE_H

#include <stdint.h>

#include "base/str.h"

struct symbol_table;

/* It is empty if the file has none. */
struct symbol_table *symbol_table_read(struct arena *arena, const char *path);

/* The function at this distance from the module's start, still mangled; or NULL. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t offset);

#endif
