#include "os/posix/watch/executable.h"

#include <elf.h>
#include <limits.h>
#include <stddef.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_X86_64
#endif

enum {
    HEAD_SIZE = 256, /* what the kernel reads of a "#!" line */
};

static bool read_at(int fd, void *out, size_t size, uint64_t offset)
{
    return pread(fd, out, size, (off_t)offset) == (ssize_t)size;
}

static uint64_t align(uint64_t offset, uint64_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

/* Leaves *out alone if the segment has none. */
static void find_build_id(int fd, const Elf64_Phdr *segment, struct file_span *out)
{
    uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    struct {
        Elf64_Nhdr header;
        char name[sizeof ELF_NOTE_GNU];
    } note;
    for (uint64_t at = segment->p_offset;
         at < segment->p_offset + segment->p_filesz && read_at(fd, &note, sizeof note, at);) {
        uint64_t start = align(at + sizeof note.header + note.header.n_namesz, alignment);
        at = align(start + note.header.n_descsz, alignment);
        if (note.header.n_type == NT_GNU_BUILD_ID &&
            memcmp(note.name, ELF_NOTE_GNU, sizeof note.name) == 0)
            *out = (struct file_span){start, start + note.header.n_descsz};
    }
}

static void leave_out(struct arena *arena, struct executable_file *file, struct file_span hole)
{
    for (size_t i = 0, count = file->loaded.count; i < count; i++) {
        const struct file_span span = file->loaded.items[i];
        if (hole.start >= hole.end || hole.start < span.start || hole.end > span.end)
            continue;
        file->loaded.items[i].end = hole.start;
        VEC_PUSH(arena, &file->loaded, (struct file_span){hole.end, span.end});
    }
}

static struct executable_file read_elf(struct arena *arena, int fd, const Elf64_Ehdr *header)
{
    struct executable_file file = {.is_native = true};
    struct file_span build_id = {0, 0};
    uint64_t table_end = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    VEC_PUSH(arena, &file.loaded, (struct file_span){0, sizeof *header});
    VEC_PUSH(arena, &file.loaded, (struct file_span){header->e_phoff, table_end});
    Elf64_Phdr segment;
    for (uint64_t at = header->e_phoff; at < table_end; at += sizeof segment) {
        char path[PATH_MAX] = "";
        if (!read_at(fd, &segment, sizeof segment, at))
            return (struct executable_file){.is_native = false};
        if (segment.p_type == PT_LOAD)
            VEC_PUSH(arena, &file.loaded,
                     (struct file_span){segment.p_offset, segment.p_offset + segment.p_filesz});
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            file.code_end = segment.p_vaddr + segment.p_memsz;
        if (segment.p_type == PT_NOTE)
            find_build_id(fd, &segment, &build_id);
        if (segment.p_type == PT_INTERP &&
            read_at(fd, path, MIN(segment.p_filesz, sizeof path - 1), segment.p_offset))
            file.interpreter = str_copy(arena, path);
    }
    leave_out(arena, &file, build_id);
    leave_out(arena, &file,
              (struct file_span){offsetof(Elf64_Ehdr, e_shoff), offsetof(Elf64_Ehdr, e_flags)});
    return file;
}

struct executable_file executable_read(struct arena *arena, int fd)
{
    char head[HEAD_SIZE + 1] = "";
    Elf64_Ehdr header;
    ssize_t size = pread(fd, head, HEAD_SIZE, 0);
    memcpy(&header, head, sizeof header);
    if (size >= (ssize_t)sizeof header && str_starts(head, ELFMAG) &&
        header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == OWN_MACHINE &&
        (header.e_type == ET_EXEC || header.e_type == ET_DYN))
        return read_elf(arena, fd, &header);
    const char *line = str_after(head, "#!");
    line = line ? line + strspn(line, " \t") : NULL;
    return (struct executable_file){
        .interpreter = line ? str_slice(arena, line, strcspn(line, " \t\n")) : NULL};
}
