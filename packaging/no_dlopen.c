/* For `make static`. A static program that loads a library also loads the host's C library beside
 * its own, and can crash if they differ. With this, it finds no NVML and carries on. */
#include <stddef.h>

void *no_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void *no_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}
