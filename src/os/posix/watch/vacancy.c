#include "os/posix/watch/vacancy.h"

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/number.h"
#include "base/str.h"

/* Two threads would take each other for a server. */
static pthread_mutex_t probe_lock = PTHREAD_MUTEX_INITIALIZER;

/* With SO_REUSEADDR a stream's port is taken only by a listener, and not by what an old connection
 * has left. A datagram's port could then be shared. */
static bool can_bind(const void *address, size_t size, int type)
{
    int probe = socket(((const struct sockaddr *)address)->sa_family, type | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return errno == EAFNOSUPPORT;
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){type == SOCK_STREAM}, sizeof(int));
    pthread_mutex_lock(&probe_lock);
    bool is_bound = bind(probe, address, (socklen_t)size) == 0;
    close(probe);
    pthread_mutex_unlock(&probe_lock);
    return is_bound;
}

static bool is_port_vacant(uint16_t port)
{
    const struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    const struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    return can_bind(&four, sizeof four, SOCK_STREAM) && can_bind(&four, sizeof four, SOCK_DGRAM) &&
           can_bind(&six, sizeof six, SOCK_STREAM) && can_bind(&six, sizeof six, SOCK_DGRAM);
}

/* Each type of socket has names of its own. */
static bool is_socket_vacant(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    size_t size = offsetof(struct sockaddr_un, sun_path) + 1 + length;
    memcpy(address.sun_path + 1, name, length);
    return can_bind(&address, size, SOCK_STREAM) && can_bind(&address, size, SOCK_DGRAM) &&
           can_bind(&address, size, SOCK_SEQPACKET);
}

bool vacancy_holds(const char *name)
{
    const char *port = str_after(name, VACANCY_PORT);
    const char *abstract = str_after(name, VACANCY_SOCKET);
    return port ? is_port_vacant((uint16_t)number_leading(port))
                : abstract && is_socket_vacant(abstract);
}
