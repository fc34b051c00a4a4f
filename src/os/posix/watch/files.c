#include "os/posix/watch/files.h"

#include <fcntl.h>
#include <unistd.h>

#include "os/path.h"
#include "os/posix/watch/executable.h"

enum {
    MOST_INTERPRETERS = 6 /* of scripts, and then the loader */
};

static struct executable_file read_executable(struct tracee *tracee, const char *path)
{
    struct executable_file file = {.is_native = false};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0) {
        file = executable_read(&tracee->paths.scratch, fd);
        close(fd);
    }
    return file;
}

/* The kernel opens the interpreters itself, with no call to show for it. */
static void execute(struct tracee *tracee, struct found file)
{
    for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
        mode_t mode = file.stamp.info.st_mode;
        paths_read(&tracee->paths, &file, ASPECT_CODE);
        if (!file.path || !S_ISREG(mode) || !(mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
            return;
        const struct executable_file program = read_executable(tracee, file.path);
        if (mode & (S_ISUID | S_ISGID))
            paths_doubt(&tracee->paths, "runs %s, which gains no rights while it is watched",
                        file.path);
        if (!program.is_native && !program.interpreter)
            paths_doubt(&tracee->paths, "runs %s, whose interpreter rtest does not know",
                        file.path);
        if (!program.interpreter)
            return;
        file = tracee_find(tracee, AT_FDCWD, program.interpreter, true);
        /* musl's loader is the whole C library, so a call from it need not load anything. */
        if (program.is_native && file.path &&
            str_starts(path_base(program.interpreter), "ld-linux"))
            tracee->loader_end = read_executable(tracee, file.path).code_end;
    }
}

void files_act(struct tracee *tracee, const struct found *file, enum file_action action)
{
    struct paths *paths = &tracee->paths;
    bool is_directory = S_ISDIR(file->stamp.info.st_mode);
    if (action == FILE_EXECUTE)
        execute(tracee, *file);
    else if (action == FILE_EXAMINE)
        paths_read(paths, file, ASPECT_STATUS);
    else if (action == FILE_CHANGE || (action == FILE_REMOVE && is_directory))
        paths_read(paths, file, ASPECT_CONTENT);
    else if (action != FILE_REPLACE)
        paths_read(paths, file, ASPECT_KIND);
    /* A call that is bound to fail writes nothing, and a shared directory must stay an input. */
    if (action >= FILE_MAKE && !(action == FILE_MAKE && !file->stamp.error))
        (action == FILE_REMOVE ? paths_remove : paths_write)(paths, file);
}

/* What these give is constant, chance, or summed up in the machine's description. */
static bool is_known_device(const char *path)
{
    static const char *const prefixes[] = {"/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                           "/dev/urandom", "/dev/ptmx", "/dev/kfd",  "/dev/dri/",
                                           "/dev/nvidia",  "/dev/dxg"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(path, prefixes[i]))
            return true;
    return str_equal(path, "/dev/tty");
}

void files_open(struct tracee *tracee, const struct found *file, int flags)
{
    struct paths *paths = &tracee->paths;
    mode_t mode = file->stamp.info.st_mode;
    bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
    if (!file->counts)
        return;
    if (flags & O_PATH || S_ISDIR(mode) || S_ISLNK(mode)) {
        files_act(tracee, file, FILE_EXAMINE);
    } else if (flags & O_CREAT && flags & O_EXCL) {
        files_act(tracee, file, FILE_MAKE);
    } else if (!file->stamp.error && !S_ISREG(mode)) {
        files_act(tracee, file, FILE_PROBE);
        if (!paths_is_own(paths, file) && !(S_ISCHR(mode) && is_known_device(file->path)))
            paths_doubt(paths, "opens %s, which is no plain file", file->path);
    } else if (flags & O_TRUNC || (only_writes && flags & O_APPEND)) {
        if (!(flags & O_CREAT))
            files_act(tracee, file, FILE_PROBE);
        (flags & O_TRUNC ? paths_write : paths_append)(paths, file);
    } else if ((flags & O_ACCMODE) != O_RDONLY || flags & O_CREAT) {
        files_act(tracee, file, FILE_CHANGE);
    } else {
        bool is_loaded = S_ISREG(mode) && flags & O_CLOEXEC && tracee_is_loading(tracee);
        paths_read(paths, file, is_loaded ? ASPECT_CODE : ASPECT_CONTENT);
    }
}
