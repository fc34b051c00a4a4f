#include "os/library.h"

#include "os/windows/system.h"

/* The usual search would also take a file of that name from the current directory. */
void *library_open(const char *name)
{
    struct arena scratch = {0};
    HMODULE library =
        LoadLibraryExW(system_wide(&scratch, name), NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    arena_free(&scratch);
    return library;
}

bool library_find(void *library, const char *name, void *function)
{
    FARPROC address = GetProcAddress(library, name);
    memcpy(function, (void *)&address, sizeof address);
    return address != NULL;
}
