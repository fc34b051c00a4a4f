#include "os/posix/watch/tracee.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    MOST_AUXILIARY_ENTRIES = 64,
};

bool tracee_read(struct tracee *self, uint64_t address, void *out, size_t size)
{
    const struct iovec own = {out, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it points into the other process */
    const struct iovec other = {(void *)(uintptr_t)address, size};
    ssize_t count = process_vm_readv(self->thread, &own, 1, &other, 1, 0);
    if (count < 0 && errno != EFAULT && errno != ESRCH)
        paths_doubt(&self->paths, "does not let rtest read its memory");
    return count == (ssize_t)size;
}

/* A read must not reach into a page that the text does not. */
const char *tracee_read_text(struct tracee *self, uint64_t address)
{
    char text[PATH_MAX];
    for (size_t length = 0; length < sizeof text;) {
        size_t size = MIN(SMALLEST_PAGE - (address + length) % SMALLEST_PAGE, sizeof text - length);
        if (!tracee_read(self, address + length, text + length, size))
            return NULL;
        if (memchr(text + length, '\0', size))
            return str_copy(&self->paths.scratch, text);
        length += size;
    }
    return NULL;
}

struct found tracee_find(struct tracee *self, int directory, const char *name, bool follows_last)
{
    struct arena *scratch = &self->paths.scratch;
    if (*name == '/')
        return paths_find(&self->paths, self->thread, name, follows_last);
    const char *link = directory == AT_FDCWD
                           ? str_format(scratch, "/proc/%d/cwd", self->thread)
                           : str_format(scratch, "/proc/%d/fd/%d", self->thread, directory);
    char start[PATH_MAX] = "";
    if (readlink(link, start, sizeof start - 1) < 0 && errno != ENOENT)
        paths_doubt(&self->paths, "does not let rtest see its directory");
    if (*start != '/')
        return (struct found){.path = NULL};
    return paths_find(&self->paths, self->thread,
                      str_concat(scratch, start, *name ? "/" : "", name), follows_last);
}

bool tracee_is_loading(struct tracee *self)
{
    Elf64_auxv_t entries[MOST_AUXILIARY_ENTRIES];
    int fd =
        open(str_format(&self->paths.scratch, "/proc/%d/auxv", self->thread), O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, entries, sizeof entries);
    close(fd);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++)
        if (entries[i].a_type == AT_BASE && entries[i].a_un.a_val != 0)
            return self->call->instruction_pointer - entries[i].a_un.a_val < self->loader_end;
    return false;
}
