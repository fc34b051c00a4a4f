#include "os/fingerprint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/map.h"
#include "os/posix/watch/executable.h"
#include "os/posix/watch/stamp.h"
#include "os/posix/watch/vacancy.h"

enum {
    CHUNK_SIZE = 128 * 1024
};

/* The digests of the files that have been read, by their stamps. */
static struct {
    struct arena arena;
    struct map digests;
} known;
static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;

static bool add_span(struct digest *digest, int fd, struct file_span span)
{
    char chunk[CHUNK_SIZE];
    for (uint64_t at = span.start; at < span.end;) {
        ssize_t size = pread(fd, chunk, MIN(sizeof chunk, span.end - at), (off_t)at);
        if (size <= 0)
            return false;
        digest_add(digest, chunk, (size_t)size);
        at += (uint64_t)size;
    }
    return true;
}

static bool read_bytes(struct arena *arena, const char *path, const struct stamp *stamp,
                       bool only_code, struct digest *out)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct executable_file file = {.is_native = false};
    if (only_code)
        file = executable_read(arena, fd);
    if (!file.is_native)
        VEC_PUSH(arena, &file.loaded, (struct file_span){0, (uint64_t)stamp->info.st_size});
    bool ok = true;
    VEC_EACH (span, &file.loaded)
        ok = ok && add_span(out, fd, *span);
    close(fd);
    const struct stamp after = stamp_take(path);
    return ok && stamp_equal(stamp, &after);
}

static bool add_bytes(struct arena *arena, const char *path, const struct stamp *stamp,
                      bool only_code, struct digest *out)
{
    const struct stat *info = &stamp->info;
    const char *key = str_format(
        arena, "%d %jx %jx %jx %jx.%lx %jx.%lx", only_code, (uintmax_t)info->st_dev,
        (uintmax_t)info->st_ino, (uintmax_t)info->st_size, (uintmax_t)info->st_mtim.tv_sec,
        info->st_mtim.tv_nsec, (uintmax_t)info->st_ctim.tv_sec, info->st_ctim.tv_nsec);
    bool is_blind = stamp_blind_seconds(stamp) > 0;
    pthread_mutex_lock(&known_lock);
    const struct digest *old = map_get(&known.digests, key);
    pthread_mutex_unlock(&known_lock);
    struct digest digest = old ? *old : (struct digest){""};
    if (!old && !read_bytes(arena, path, stamp, only_code, &digest))
        return false;
    if (!old && !is_blind) {
        pthread_mutex_lock(&known_lock);
        map_put(&known.arena, &known.digests, str_copy(&known.arena, key),
                arena_copy(&known.arena, &digest, sizeof digest));
        pthread_mutex_unlock(&known_lock);
    }
    digest_add_text(out, digest.hex);
    return true;
}

static bool add_names(struct arena *arena, const char *path, struct path_sieve sieve,
                      struct digest *out)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    str_list names = {0};
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *child = str_concat(arena, path[1] ? path : "", "/", entry->d_name);
        if (!sieve.drops || !sieve.drops(sieve.context, child))
            VEC_PUSH(arena, &names, str_format(arena, "%s/%d", entry->d_name, entry->d_type));
    }
    closedir(directory);
    str_list_sort(&names);
    digest_add_list(out, &names);
    return true;
}

static bool add_target(const char *path, struct digest *out)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    digest_add(out, target, (size_t)MAX(length, 0));
    return length > 0;
}

bool fingerprint(const char *path, enum aspect aspect, struct path_sieve sieve, struct digest *out)
{
    *out = (struct digest){""};
    if (*path != '/')
        return vacancy_holds(path);
    const struct stamp stamp = stamp_take(path);
    const struct stat *info = &stamp.info;
    if (aspect == ASPECT_ROOM)
        return stamp.error == ENOENT || (S_ISREG(info->st_mode) && access(path, W_OK) == 0);
    bool has_bytes = S_ISREG(info->st_mode) && aspect > ASPECT_KIND;
    const uint64_t kind[] = {(uint64_t)stamp.error, info->st_mode, info->st_uid, info->st_gid,
                             has_bytes && aspect >= ASPECT_STATUS ? (uint64_t)info->st_size : 0};
    struct arena scratch = {0};
    bool ok = true;
    digest_add(out, kind, sizeof kind);
    if (has_bytes)
        ok = add_bytes(&scratch, path, &stamp, aspect < ASPECT_CONTENT, out);
    else if (S_ISDIR(info->st_mode) && aspect == ASPECT_CONTENT)
        ok = add_names(&scratch, path, sieve, out);
    else if (S_ISLNK(info->st_mode))
        ok = add_target(path, out);
    arena_free(&scratch);
    return ok;
}
