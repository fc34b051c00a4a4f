/* TCP on 127.0.0.1, over which a test program can report while it runs. */
#ifndef RTEST_OS_LOOPBACK_H
#define RTEST_OS_LOOPBACK_H

#include <stdbool.h>

struct listener {
    int fd; /* non-blocking */
    unsigned port;
};

/* Listens on a free port. Fails where loopback does not work, as in a bare network namespace. */
bool loopback_listen(struct listener *out);

void loopback_close(const struct listener *listener);

/* A waiting connection, non-blocking, or -1. */
int loopback_accept(int listener_fd);

#endif
