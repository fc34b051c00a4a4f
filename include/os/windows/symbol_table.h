/* The names of functions that MinGW's linker leaves in a program. Windows' dbghelp does not read
 * them, and they are all that such a program has in place of a PDB. */
#ifndef RTEST_OS_WINDOWS_SYMBOL_TABLE_H
#define RTEST_OS_WINDOWS_SYMBOL_TABLE_H

#include <stdint.h>

#include "base/str.h"

/* Its places count from the module's start. */
struct listed_function {
    uint64_t start;
    uint64_t limit;   /* the end of its section */
    const char *name; /* mangled */
};

struct symbol_table;

/* It is empty if the file has none. */
struct symbol_table *symbol_table_read(struct arena *arena, const char *path);

/* The last one that starts at or before this place, or NULL. */
const struct listed_function *symbol_table_find(const struct symbol_table *table, uint64_t offset);

#endif
