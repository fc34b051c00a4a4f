/* A process tree that is being watched, and the arguments of the call that it waits in. */
#ifndef RTEST_OS_POSIX_WATCH_TRACEE_H
#define RTEST_OS_POSIX_WATCH_TRACEE_H

#include <linux/seccomp.h>
#include <stdint.h>

#include "os/posix/watch/paths.h"

/* Zeroed but for `paths`, it is ready. */
struct tracee {
    struct paths paths;
    struct map addresses; /* of its own sockets */
    str_list vacancies;   /* the addresses at which it found nothing */
    uint64_t loader_end;  /* as `code_end` in struct executable_file, of glibc's loader */

    pid_t thread;
    const struct seccomp_data *call;
};

/* Each fails for a bad pointer, as the call itself will. */
bool tracee_read(struct tracee *self, uint64_t address, void *out, size_t size);
const char *tracee_read_text(struct tracee *self, uint64_t address);

/* Where a name leads from a directory's descriptor, or from AT_FDCWD. "" is the descriptor's own
 * file. */
struct found tracee_find(struct tracee *self, int directory, const char *name, bool follows_last);

/* Whether the dynamic loader makes the call. */
bool tracee_is_loading(struct tracee *self);

#endif
