#include "os/posix/watch/inherited.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"
#include "os/fs.h"

/* rtest's own descriptors all close on exec. A terminal or /dev/null is no input. */
static bool is_input(int fd, struct stat *info)
{
    return fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0 &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY && fstat(fd, info) == 0 &&
           !S_ISCHR(info->st_mode);
}

index_list inherited_inputs(struct arena *arena)
{
    const str_list names = fs_list(arena, "/proc/self/fd");
    index_list inputs = {0};
    struct stat info;
    VEC_EACH (name, &names)
        if (is_input(number_leading(*name), &info))
            VEC_PUSH(arena, &inputs, (size_t)number_leading(*name));
    return inputs;
}

bool inherited_is_kept(struct arena *arena, pid_t thread, int fd)
{
    struct stat own;
    struct stat theirs;
    if (!is_input(fd, &own))
        return false;
    if (stat(str_format(arena, "/proc/%d/fd/%d", thread, fd), &theirs) != 0)
        return errno != ENOENT;
    return own.st_dev == theirs.st_dev && own.st_ino == theirs.st_ino;
}
