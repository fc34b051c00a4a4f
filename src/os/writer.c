#include "os/writer.h"

#include <errno.h>

#include "os/clock.h"
#include "os/env.h"
#include "os/file.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"

enum {
    FLUSH_SIZE = 16 * 1024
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
    file_handle file;
    bool is_standard;
    bool has_reader; /* it may be a pipe or a terminal */
    int failure;     /* the errno of the first failed write */
};

static struct writer *wrap(file_handle file, const char *name)
{
    struct arena *arena = arena_create();
    struct writer *writer = ARENA_NEW(arena, struct writer);
    *writer = (struct writer){.arena = arena,
                              .pending = buffer_new(arena),
                              .name = str_copy(arena, name),
                              .file = file,
                              .is_standard = file != NO_FILE,
                              .has_reader = file != NO_FILE};
    return writer;
}

static struct writer *open_file(const char *path, enum file_purpose purpose, bool by_rename,
                                struct error *err)
{
    struct writer *writer = wrap(NO_FILE, path);
    struct arena *arena = writer->arena;
    /* A device or a pipe cannot be replaced, and a link should stay one. */
    if (by_rename && !fs_is_special(path)) {
        writer->target = fs_absolute(arena, path);
        writer->draft = str_format(arena, "%s.%ld.tmp", writer->target, host_process_id());
    }
    if (!fs_make_directories(path_parent(arena, path), err)) {
        error_write_context(err, "cannot write %s", path);
    } else {
        writer->has_reader = fs_is_special(path);
        writer->file = file_open(str_or(writer->draft, path), purpose);
        if (writer->file != NO_FILE)
            return writer;
        error_write_errno(err, "cannot write %s", path);
    }
    arena_destroy(arena);
    return NULL;
}

struct writer *writer_create(const char *path, struct error *err)
{
    return open_file(path, TO_OVERWRITE, false, err);
}

struct writer *writer_append(const char *path, struct error *err)
{
    return open_file(path, TO_APPEND, false, err);
}

struct writer *writer_replace(const char *path, struct error *err)
{
    return open_file(path, TO_OVERWRITE, true, err);
}

struct writer *writer_stdout(void)
{
    return wrap(file_standard_output(), "standard output");
}

struct writer *writer_stderr(void)
{
    return wrap(file_standard_error(), "standard error");
}

static void write_all(struct writer *writer, const char *bytes, size_t length)
{
    double started = clock_now();
    if (!writer->failure && !file_write(writer->file, bytes, length))
        writer->failure = errno;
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
    if (!writer->is_standard && !file_close(writer->file) && !writer->failure)
        writer->failure = errno;
    if (writer->draft && !writer->failure && !fs_rename(writer->draft, writer->target))
        writer->failure = errno;
    if (writer->draft && writer->failure)
        fs_remove(writer->draft);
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
    return str_equal(env_own("TERM"), "dumb") ? 0 : file_columns(writer->file);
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
