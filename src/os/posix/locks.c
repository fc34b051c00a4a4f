/* The locks of os/fs.h. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "os/fs.h"

static void close_held(void *fd)
{
    close(*(int *)fd);
}

void fs_hold(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    flock(fd, LOCK_SH);
    arena_defer(arena, close_held, arena_copy(arena, &fd, sizeof fd));
}

bool fs_is_held(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool held = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(fd);
    return held;
}

bool fs_try_lock(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    bool is_taken = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_taken)
        close(fd);
    else
        arena_defer(arena, close_held, arena_copy(arena, &fd, sizeof fd));
    return !is_taken;
}
