#include "os/posix/watch/sockets.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/number.h"
#include "os/fs.h"
#include "os/posix/watch/vacancy.h"

/* The same on every processor, and missing from older headers. */
enum {
    CALL_PIDFD_OPEN = 434,
    CALL_PIDFD_GETFD = 438,
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_in inet; /* whose port stands where IPv6's does */
        char room[sizeof(struct sockaddr_storage) + 1];
    };
    socklen_t size;
};

static bool read_address(struct tracee *tracee, uint64_t pointer, uint64_t size,
                         struct address *out)
{
    memset(out, 0, sizeof *out);
    out->size = (socklen_t)MIN((uint32_t)size, sizeof(struct sockaddr_storage));
    return pointer != 0 && out->size > sizeof(sa_family_t) &&
           tracee_read(tracee, pointer, out->room, out->size);
}

static bool is_inet(const struct address *address)
{
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

/* The file of a Unix socket, or NULL. */
static const char *file_of(const struct address *address)
{
    const char *path = address->room + offsetof(struct sockaddr_un, sun_path);
    return address->any.sa_family == AF_UNIX && *path ? path : NULL;
}

/* As os/posix/watch/vacancy.h names it. Any other address gets a name that is never vacant. */
static const char *key_of(struct arena *arena, const struct address *address)
{
    const char *abstract = address->room + offsetof(struct sockaddr_un, sun_path) + 1;
    struct digest name = {""};
    if (is_inet(address))
        return str_format(arena, VACANCY_PORT "%d", ntohs(address->inet.sin_port));
    if (address->any.sa_family == AF_UNIX &&
        abstract + strlen(abstract) == address->room + address->size)
        return str_concat(arena, VACANCY_SOCKET, abstract, "");
    digest_add(&name, address->room, address->size);
    return str_copy(arena, name.hex);
}

static void add_own(struct tracee *tracee, const struct address *address)
{
    map_intern(tracee->paths.arena, &tracee->addresses, key_of(&tracee->paths.scratch, address));
}

void sockets_bind(struct tracee *tracee, uint64_t pointer, uint64_t size)
{
    struct address address;
    if (!read_address(tracee, pointer, size, &address))
        return;
    if (!file_of(&address)) {
        /* A test may try to start a server, and then use the one that is there already. */
        const char *key = key_of(&tracee->paths.scratch, &address);
        if (!is_inet(&address) || vacancy_holds(key))
            add_own(tracee, &address);
        return;
    }
    const struct found file = tracee_find(tracee, AT_FDCWD, file_of(&address), false);
    paths_read(&tracee->paths, &file, ASPECT_KIND);
    paths_write(&tracee->paths, &file);
}

void sockets_listen(struct tracee *tracee, int fd)
{
    struct arena *scratch = &tracee->paths.scratch;
    const char *status =
        fs_read_or_null(scratch, str_format(scratch, "/proc/%d/status", tracee->thread));
    const char *leader = strstr(str_or(status, ""), "\nTgid:");
    int process =
        leader ? (int)syscall(CALL_PIDFD_OPEN, number_leading(leader + strlen("\nTgid:")), 0) : -1;
    int copy = process < 0 ? -1 : (int)syscall(CALL_PIDFD_GETFD, process, fd, 0);
    struct address address = {.size = sizeof(struct sockaddr_storage)};
    if (copy >= 0 && getsockname(copy, &address.any, &address.size) == 0)
        add_own(tracee, &address);
    if (copy >= 0)
        close(copy);
    if (process >= 0)
        close(process);
}

/* Only an address of this machine can be bound. */
static bool is_of_this_machine(struct address address)
{
    int probe = socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    address.inet.sin_port = 0;
    bool is_bound = bind(probe, &address.any, address.size) == 0;
    close(probe);
    return is_bound;
}

/* A socket's file that is missing, such as that of a cache of user names, is an input like any
 * other. */
static void reach_file(struct tracee *tracee, const char *name)
{
    const struct found file = tracee_find(tracee, AT_FDCWD, name, true);
    paths_read(&tracee->paths, &file, ASPECT_KIND);
    if (!file.stamp.error && !paths_is_own(&tracee->paths, &file))
        paths_doubt(&tracee->paths, "connects to %s", file.path);
}

void sockets_reach(struct tracee *tracee, uint64_t pointer, uint64_t size)
{
    struct address address;
    /* Netlink asks the kernel about the machine. */
    if (!read_address(tracee, pointer, size, &address) || address.any.sa_family == AF_NETLINK ||
        address.any.sa_family == AF_UNSPEC)
        return;
    if (file_of(&address)) {
        reach_file(tracee, file_of(&address));
        return;
    }
    const char *key = key_of(&tracee->paths.scratch, &address);
    bool is_own =
        map_get(&tracee->addresses, key) ||
        (is_inet(&address) && ntohs(address.inet.sin_port) == tracee->paths.request->port);
    bool is_near = !is_inet(&address) || is_of_this_machine(address);
    if (is_near && is_own)
        return;
    if (is_near && vacancy_holds(key)) {
        if (!str_list_has(&tracee->vacancies, key))
            VEC_PUSH(tracee->paths.arena, &tracee->vacancies, str_copy(tracee->paths.arena, key));
        return;
    }
    if (is_inet(&address))
        paths_doubt(&tracee->paths, "connects to port %d of a server that it did not start",
                    ntohs(address.inet.sin_port));
    else
        paths_doubt(&tracee->paths, "connects to a socket that it did not make");
}

void sockets_conclude(struct tracee *tracee, struct footprint *footprint)
{
    VEC_EACH (name, &tracee->vacancies) {
        /* A test that waits for its own server tries the address before that is bound. */
        if (map_get(&tracee->addresses, *name))
            continue;
        if (!footprint->doubt && !vacancy_holds(*name))
            footprint->doubt = "connects to a server that came up meanwhile";
        VEC_PUSH(tracee->paths.arena, &footprint->inputs, (struct input){.path = *name});
    }
}
