#include "os/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/path.h"
#include "os/env.h"

enum {
    CHUNK_SIZE = 64 * 1024,
    SMALL_FILE_LIMIT = 256 * 1024 * 1024,
    TEMPORARY_ROOM = 1024 * 1024,
};

bool fs_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool fs_is_directory(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool fs_is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool fs_is_special(const char *path)
{
    /* These lead to a plain file if rtest's own output goes to one. */
    return str_starts(path, "/dev/std") || str_starts(path, "/dev/fd/") ||
           str_starts(path, "/proc/") || (fs_exists(path) && !fs_is_file(path));
}

bool fs_is_link(const char *path)
{
    struct stat info;
    return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

static bool is_executable(const char *path)
{
    return fs_is_file(path) && access(path, X_OK) == 0;
}

bool fs_is_writable(const char *path)
{
    return access(path, W_OK) == 0;
}

bool fs_is_usable(const char *path)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

bool fs_is_same(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

double fs_modified(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return 0;
    return (double)info.st_mtim.tv_sec + (double)info.st_mtim.tv_nsec / 1e9;
}

size_t fs_size(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? (size_t)info.st_size : 0;
}

double fs_free_space(const char *path)
{
    struct statvfs info;
    return statvfs(path, &info) == 0 ? (double)info.f_bavail * (double)info.f_frsize : 0;
}

char *fs_working_directory(struct arena *arena)
{
    char path[PATH_MAX];
    return str_copy(arena, getcwd(path, sizeof path) ? path : ".");
}

char *fs_absolute(struct arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return str_copy(arena, resolved);
    return path_join(arena, fs_working_directory(arena), path);
}

char *fs_find_program(struct arena *arena, const char *name, const char *search_path,
                      const char *directory)
{
    const char *entry = strchr(name, '/') ? "" : str_or(search_path, "/usr/bin:/bin");
    for (;; entry++) {
        size_t length = strcspn(entry, ":");
        const char *folder = path_join(arena, directory, str_slice(arena, entry, length));
        char *path = path_join(arena, folder, name);
        if (is_executable(path))
            return path;
        entry += length;
        if (!*entry)
            return NULL;
    }
}

str_list fs_list(struct arena *arena, const char *directory)
{
    str_list names = {0};
    DIR *stream = opendir(directory);
    if (!stream)
        return names;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            VEC_PUSH(arena, &names, str_copy(arena, entry->d_name));
    closedir(stream);
    str_list_sort(&names);
    return names;
}

str_list fs_glob(struct arena *arena, const char *directory, const char *pattern)
{
    struct buffer literal = buffer_new(arena);
    for (const char *c = directory; *c; c++) {
        buffer_add(&literal, strchr("*?[\\", *c) ? "\\" : "");
        buffer_add_char(&literal, *c);
    }
    str_list paths = {0};
    glob_t found;
    if (glob(path_join(arena, literal.data, pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            VEC_PUSH(arena, &paths, str_copy(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static bool stream_up_to(const char *path, size_t *offset, size_t limit, lines_handler *handler,
                         void *context, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(err, "%s", path);
    char chunk[CHUNK_SIZE];
    bool ok =
        *offset == 0 || lseek(fd, (off_t)*offset, SEEK_SET) >= 0 || FAIL_ERRNO(err, "%s", path);
    for (ssize_t size; ok && (size = read(fd, chunk, sizeof chunk)) != 0;) {
        if (size < 0)
            ok = errno == EINTR || FAIL_ERRNO(err, "%s", path);
        else if ((*offset += (size_t)size) > limit)
            ok = FAIL(err, "%s: larger than the limit of %zu MiB", path, limit >> 20);
        else
            handler(context, chunk, (size_t)size);
    }
    close(fd);
    return ok;
}

bool fs_stream(const char *path, lines_handler *handler, void *context, struct error *err)
{
    return stream_up_to(path, &(size_t){0}, SIZE_MAX, handler, context, err);
}

void fs_stream_from(const char *path, size_t *offset, lines_handler *handler, void *context)
{
    struct error ignored;
    stream_up_to(path, offset, SIZE_MAX, handler, context, &ignored);
}

bool fs_read(const char *path, size_t limit, struct buffer *out, struct error *err)
{
    return stream_up_to(path, &(size_t){0}, limit, lines_add_to_buffer, out, err);
}

void fs_read_part(const char *path, size_t offset, size_t length, struct buffer *out)
{
    struct arena scratch = {0};
    char *bytes = arena_alloc(&scratch, length + 1);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = fd < 0 ? 0 : pread(fd, bytes, length, (off_t)offset);
    buffer_add_bytes(out, bytes, (size_t)MAX(count, 0));
    if (fd >= 0)
        close(fd);
    arena_free(&scratch);
}

char *fs_read_or_null(struct arena *arena, const char *path)
{
    struct buffer content = buffer_new(arena);
    struct error ignored;
    return fs_read(path, SMALL_FILE_LIMIT, &content, &ignored) ? content.data : NULL;
}

bool fs_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool fs_make_directories(const char *path, struct error *err)
{
    if (fs_is_directory(path))
        return true;
    struct arena scratch = {0};
    char *prefix = str_format(&scratch, "%s/", path);
    bool ok = true;
    for (char *slash = prefix; ok && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST && !fs_is_directory(prefix))
            ok = FAIL_ERRNO(err, "cannot create %s", prefix);
        *slash = '/';
    }
    arena_free(&scratch);
    return ok && (fs_is_directory(path) || FAIL(err, "%s is not a directory", path));
}

char *fs_make_temporary(struct arena *arena, struct error *err)
{
    const char *parents[] = {env_own("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || fs_free_space(parents[i]) < TEMPORARY_ROOM)
            continue;
        char *path = path_join(arena, fs_absolute(arena, parents[i]), "rtest-XXXXXX");
        if (mkdtemp(path))
            return path;
    }
    error_write(err, "cannot create a temporary directory; set TMPDIR to a writable one");
    return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void fs_remove_if_empty(const char *directory)
{
    rmdir(directory);
}

void fs_remove(const char *path)
{
    if (unlink(path) != 0 && errno != ENOENT)
        nftw(path, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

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
