#include "os/demangle.h"

#include <stdlib.h>

/* The C++ runtime's demangler has no header for C. */
char *demangle_symbol(const char *name, char *buffer, size_t *length,
                      int *status) __asm__("__cxa_demangle");

/* What follows @ is a version, and what follows a dot marks a part that the compiler split off. */
const char *demangle(struct arena *arena, const char *symbol)
{
    if (!symbol)
        return NULL;
    const char *name = str_slice(arena, symbol, strcspn(symbol, "@."));
    int status = 0;
    char *plain = str_starts(name, "_Z") ? demangle_symbol(name, NULL, NULL, &status) : NULL;
    name = plain ? str_copy(arena, plain) : name;
    free(plain);
    return name;
}
