#include "os/loopback.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

static bool open_listener(struct listener *out, struct sockaddr_in *address)
{
    socklen_t size = sizeof *address;
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return false;
    if (bind(fd, (struct sockaddr *)address, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
        getsockname(fd, (struct sockaddr *)address, &size) != 0) {
        close(fd);
        return false;
    }
    *out = (struct listener){fd, ntohs(address->sin_port)};
    return true;
}

/* A test that ends meanwhile interrupts the call, but not the connecting. */
static bool connect_to(int fd, const struct sockaddr_in *address)
{
    while (connect(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        if (errno != EINTR)
            return errno == EISCONN;
    return true;
}

/* Listening can succeed where connecting cannot, and GoogleTest aborts if it cannot connect. */
static bool can_connect(void)
{
    struct listener probe;
    struct sockaddr_in address;
    if (!open_listener(&probe, &address))
        return false;
    struct timeval patience = {.tv_sec = 1};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = fd >= 0 &&
                     setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
                     connect_to(fd, &address);
    if (fd >= 0)
        close(fd);
    close(probe.fd);
    return connected;
}

bool loopback_listen(struct listener *out)
{
    static bool probed;
    static bool works;
    if (!probed)
        works = can_connect();
    probed = true;
    struct sockaddr_in address;
    return works && open_listener(out, &address);
}

void loopback_close(const struct listener *listener)
{
    close(listener->fd);
}

int loopback_accept(int listener_fd)
{
    return accept4(listener_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
}
