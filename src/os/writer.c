#include "os/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/path.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/signals.h"

enum {
    FLUSH_SIZE = 16 * 1024,
    DEFAULT_COLUMNS = 80,
    PATIENCE_MS = 1000,
};

/* A write that takes longer has waited for its reader, and the tests have waited for rtest. */
static const double STALL = 0.01;

struct writer {
    struct arena *arena;
    struct buffer pending;
    const char *name;
    const char *draft; /* renamed to `target` on closing */
    const char *target;
    size_t size;
    int fd;
    bool has_reader; /* it may be a pipe or a terminal */
    int failure;     /* the errno of the first failed write */
};

static struct writer *wrap(int fd, const char *name)
{
    struct arena *arena = arena_create();
    struct writer *writer = ARENA_NEW(arena, struct writer);
    *writer = (struct writer){.arena = arena,
                              .pending = buffer_new(arena),
                              .name = str_copy(arena, name),
                              .fd = fd,
                              .has_reader = fd >= 0};
    return writer;
}

static struct writer *open_file(const char *path, int flags, bool by_rename, struct error *err)
{
    struct writer *writer = wrap(-1, path);
    struct arena *arena = writer->arena;
    /* A device or a pipe cannot be replaced, and a link should stay one. */
    if (by_rename && (fs_is_file(path) || !fs_exists(path)) && !str_starts(path, "/dev/std") &&
        !str_starts(path, "/dev/fd/")) {
        writer->target = fs_absolute(arena, path);
        writer->draft = str_format(arena, "%s.%ld.tmp", writer->target, (long)getpid());
    }
    if (!fs_make_directories(path_parent(arena, path), err)) {
        error_write_context(err, "cannot write %s", path);
    } else {
        writer->fd =
            open(str_or(writer->draft, path), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
        writer->has_reader = !writer->draft && !fs_is_file(path);
        if (writer->fd >= 0)
            return writer;
        error_write_errno(err, "cannot write %s", path);
    }
    arena_destroy(arena);
    return NULL;
}

struct writer *writer_create(const char *path, struct error *err)
{
    return open_file(path, O_TRUNC, false, err);
}

struct writer *writer_append(const char *path, struct error *err)
{
    return open_file(path, O_APPEND, false, err);
}

struct writer *writer_replace(const char *path, struct error *err)
{
    return open_file(path, O_TRUNC, true, err);
}

struct writer *writer_stdout(void)
{
    return wrap(STDOUT_FILENO, "standard output");
}

struct writer *writer_stderr(void)
{
    return wrap(STDERR_FILENO, "standard error");
}

/* Once rtest is asked to stop, a reader that has stalled must not hold up the reports. */
static void write_all(struct writer *writer, const char *bytes, size_t length)
{
    struct pollfd wait = {.fd = writer->fd, .events = POLLOUT};
    double started = clock_now();
    while (length > 0 && !writer->failure) {
        size_t size = length;
        signals_suspend_if_asked();
        if (signals_stop_requested()) {
            size = MIN(size, _POSIX_PIPE_BUF);
            if (poll(&wait, 1, PATIENCE_MS) == 0) {
                writer->failure = ETIMEDOUT;
                break;
            }
        }
        ssize_t written = write(writer->fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&wait, 1, PATIENCE_MS);
        } else if (errno != EINTR) {
            writer->failure = errno;
        }
    }
    if (writer->has_reader && clock_now() - started > STALL)
        clock_pause_since(started);
}

void writer_flush(struct writer *writer)
{
    write_all(writer, writer->pending.data, writer->pending.length);
    buffer_truncate(&writer->pending, 0);
}

bool writer_is_whole(struct writer *writer, struct error *err)
{
    writer_flush(writer);
    return !writer->failure ||
           FAIL(err, "cannot write %s: %s", writer->name, strerror(writer->failure));
}

void writer_add_bytes(struct writer *writer, const char *bytes, size_t length)
{
    writer->size += length;
    if (writer->pending.length + length > FLUSH_SIZE)
        writer_flush(writer);
    if (length > FLUSH_SIZE)
        write_all(writer, bytes, length);
    else
        buffer_add_bytes(&writer->pending, bytes, length);
}

size_t writer_size(const struct writer *writer)
{
    return writer->size;
}

void writer_add(struct writer *writer, const char *text)
{
    writer_add_bytes(writer, text, strlen(text));
}

void writer_printf(struct writer *writer, const char *format, ...)
{
    struct arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    writer_add(writer, str_vformat(&scratch, format, arguments));
    va_end(arguments);
    arena_free(&scratch);
}

bool writer_close(struct writer *writer, struct error *err)
{
    writer_flush(writer);
    if (writer->fd > STDERR_FILENO && close(writer->fd) != 0 && !writer->failure)
        writer->failure = errno;
    if (writer->draft && !writer->failure && rename(writer->draft, writer->target) != 0)
        writer->failure = errno;
    if (writer->draft && writer->failure)
        unlink(writer->draft);
    bool ok = writer_is_whole(writer, err);
    arena_destroy(writer->arena);
    return ok;
}

/* Closes without replacing the target. */
static void abandon(struct writer *writer)
{
    struct error ignored;
    writer->failure = ECANCELED;
    writer_close(writer, &ignored);
}

size_t writer_columns(const struct writer *writer)
{
    struct winsize size;
    if (!isatty(writer->fd) || str_equal(env_own("TERM"), "dumb"))
        return 0;
    return ioctl(writer->fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

bool writer_write_file(const char *path, const char *text, struct error *err)
{
    struct writer *file = writer_create(path, err);
    if (!file)
        return false;
    writer_add(file, text);
    return writer_close(file, err);
}

static void add_to_writer(void *writer, const char *bytes, size_t length)
{
    writer_add_bytes(writer, bytes, length);
}

bool writer_copy_file(const char *from, const char *to, struct error *err)
{
    struct writer *file = writer_replace(to, err);
    if (!file)
        return false;
    if (fs_stream(from, add_to_writer, file, err))
        return writer_close(file, err);
    abandon(file);
    return false;
}
