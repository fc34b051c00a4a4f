/* What the kernel and the loader take from an executable file. */
#ifndef RTEST_OS_POSIX_WATCH_EXECUTABLE_H
#define RTEST_OS_POSIX_WATCH_EXECUTABLE_H

#include <stdint.h>

#include "base/str.h"

struct file_span {
    uint64_t start;
    uint64_t end;
};

struct executable_file {
    bool is_native;          /* an ELF program or library for this processor */
    const char *interpreter; /* its loader, or what its "#!" line names; or NULL */
    uint64_t code_end;       /* the address after its last instruction, counted from its base */
    /* The parts of the file that are loaded, less those that only describe the others: the build id
     * and the place of the sections. */
    VEC(struct file_span) loaded;
};

/* Zeroed for any other kind of file. */
struct executable_file executable_read(struct arena *arena, int fd);

#endif
