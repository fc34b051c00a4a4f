#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/signals.h"

enum {
    DEFAULT_COLUMNS = 80,
    PATIENCE_MS = 1000,
};

file_handle file_open(const char *path, enum file_purpose purpose)
{
    static const int flags[] = {[TO_READ] = O_RDONLY,
                                [TO_PEEK] = O_RDONLY | O_NONBLOCK,
                                [TO_OVERWRITE] = O_WRONLY | O_CREAT | O_TRUNC,
                                [TO_APPEND] = O_WRONLY | O_CREAT | O_APPEND};
    return open(path, flags[purpose] | O_CLOEXEC, 0666);
}

file_handle file_standard_output(void)
{
    return STDOUT_FILENO;
}

file_handle file_standard_error(void)
{
    return STDERR_FILENO;
}

bool file_close(file_handle file)
{
    return close((int)file) == 0;
}

bool file_seek(file_handle file, size_t offset)
{
    return lseek((int)file, (off_t)offset, SEEK_SET) >= 0;
}

ptrdiff_t file_read(file_handle file, char *bytes, size_t size)
{
    ssize_t count;
    while ((count = read((int)file, bytes, size)) < 0 && errno == EINTR)
        continue;
    return count;
}

bool file_write(file_handle file, const char *bytes, size_t length)
{
    struct pollfd wait = {.fd = (int)file, .events = POLLOUT};
    while (length > 0) {
        size_t size = length;
        signals_suspend_if_asked();
        if (signals_stop_requested()) {
            size = MIN(size, _POSIX_PIPE_BUF);
            if (poll(&wait, 1, PATIENCE_MS) == 0) {
                errno = ETIMEDOUT;
                return false;
            }
        }
        ssize_t written = write(wait.fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&wait, 1, PATIENCE_MS);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

size_t file_columns(file_handle file)
{
    struct winsize size;
    if (!isatty((int)file))
        return 0;
    return ioctl((int)file, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

bool file_make_directory(const char *path)
{
    return mkdir(path, 0777) == 0;
}
