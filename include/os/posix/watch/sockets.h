/* Tells the sockets by which a process tree talks to itself from those that lead out of it. */
#ifndef RTEST_OS_POSIX_WATCH_SOCKETS_H
#define RTEST_OS_POSIX_WATCH_SOCKETS_H

#include "os/posix/watch/tracee.h"

/* `pointer` and `size` are those of a struct sockaddr in the tracee. */
void sockets_bind(struct tracee *tracee, uint64_t pointer, uint64_t size);
void sockets_reach(struct tracee *tracee, uint64_t pointer, uint64_t size);

/* The kernel may have chosen the port, so the socket itself is asked. */
void sockets_listen(struct tracee *tracee, int fd);

/* For when the last process has ended. Adds the addresses that must stay vacant. */
void sockets_conclude(struct tracee *tracee, struct footprint *footprint);

#endif
