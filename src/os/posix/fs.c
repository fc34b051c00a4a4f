#include "os/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "os/env.h"
#include "os/path.h"

enum {
    TEMPORARY_ROOM = 1024 * 1024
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

bool fs_is_executable(const char *path)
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

const char *fs_name_for_programs(struct arena *arena, const char *directory)
{
    (void)arena;
    return directory;
}

char *fs_find_program(struct arena *arena, const char *name, const char *search_path,
                      const char *directory)
{
    const char *entry = strchr(name, '/') ? "" : str_or(search_path, "/usr/bin:/bin");
    for (;; entry++) {
        size_t length = strcspn(entry, ":");
        const char *folder = path_join(arena, directory, str_slice(arena, entry, length));
        char *path = path_join(arena, folder, name);
        if (fs_is_executable(path))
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

bool fs_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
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
