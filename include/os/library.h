/* Shared libraries that rtest seldom needs, or that a machine may lack, such as a GPU's driver. */
#ifndef RTEST_OS_LIBRARY_H
#define RTEST_OS_LIBRARY_H

#include <stdbool.h>

/* NULL if there is none. Windows looks only in its system directory. */
void *library_open(const char *name);

/* `function` points to a pointer to a function. */
bool library_find(void *library, const char *name, void *function);

#endif
