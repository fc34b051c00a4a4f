#include "os/image.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

const char IMAGE_LIBRARY_VARIABLE[] = "LD_LIBRARY_PATH";
const bool IMAGE_MAY_BE_MSVC = false;

struct region {
    const char *start;
    size_t size;
};

struct image {
    char *bytes;
    size_t size;
    const char *path;
    VEC(struct region) regions;
    /* For the dynamic linker; empty where it has none. */
    struct region names;
    struct region symbols;
    struct region entries;
    Elf64_Ehdr header; /* zeroed unless its sections can be read */
    Elf64_Shdr section_names;
};

static void unmap(void *object)
{
    struct image *image = object;
    munmap(image->bytes, image->size);
}

static bool holds(const struct image *image, size_t offset, size_t size)
{
    return offset <= image->size && size <= image->size - offset;
}

static bool read_section(const struct image *image, const Elf64_Ehdr *header, size_t index,
                         Elf64_Shdr *section)
{
    if (index >= header->e_shnum || !holds(image, header->e_shoff, (index + 1) * sizeof *section))
        return false;
    memcpy(section, image->bytes + header->e_shoff + index * sizeof *section, sizeof *section);
    return holds(image, section->sh_offset, section->sh_size);
}

/* GPU test programs hold gigabytes of device code, so only the sections with text are searched. */
static void find_text_sections(struct arena *arena, struct image *image)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    Elf64_Shdr section;
    memcpy(&header, image->bytes, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !read_section(image, &header, header.e_shstrndx, &names))
        return;
    image->header = header;
    image->section_names = names;
    for (size_t i = 0; i < header.e_shnum; i++) {
        if (!read_section(image, &header, i, &section) || section.sh_name >= names.sh_size)
            continue;
        const char *name = image->bytes + names.sh_offset + section.sh_name;
        name = str_slice(arena, name, strnlen(name, MIN(names.sh_size - section.sh_name, 32)));
        const struct region region = {image->bytes + section.sh_offset, section.sh_size};
        image->names = str_equal(name, ".dynstr") ? region : image->names;
        image->symbols = section.sh_type == SHT_DYNSYM ? region : image->symbols;
        image->entries = section.sh_type == SHT_DYNAMIC ? region : image->entries;
        if (str_starts(name, ".rodata") || str_equal(name, ".lrodata") ||
            str_equal(name, ".dynstr"))
            VEC_PUSH(arena, &image->regions, region);
    }
}

struct image *image_open(struct arena *arena, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat info;
    char *bytes = MAP_FAILED;
    if (fstat(fd, &info) == 0 && (size_t)info.st_size >= sizeof(Elf64_Ehdr))
        bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return NULL;

    struct image *image = ARENA_NEW(arena, struct image);
    *image = (struct image){.bytes = bytes, .size = (size_t)info.st_size, .path = path};
    arena_defer(arena, unmap, image);
    if (memcmp(bytes, ELFMAG, SELFMAG) != 0)
        return NULL;
    find_text_sections(arena, image);
    if (image->regions.count == 0)
        VEC_PUSH(arena, &image->regions, (struct region){bytes, image->size});
    return image;
}

bool image_contains(const struct image *image, const char *first, const char *second)
{
    size_t first_size = strlen(first);
    size_t second_size = strlen(second);
    VEC_EACH (region, &image->regions) {
        const char *end = region->start + region->size;
        for (const char *at = region->start;
             (at = memmem(at, (size_t)(end - at), first, first_size)); at++)
            if ((size_t)(end - at) >= first_size + second_size &&
                memcmp(at + first_size, second, second_size) == 0)
                return true;
    }
    return false;
}

static const char *name_at(const struct image *image, size_t offset)
{
    const struct region *names = &image->names;
    return offset < names->size && memchr(names->start + offset, '\0', names->size - offset)
               ? names->start + offset
               : "";
}

/* The string at `offset` in a section, or "". */
static const char *string_in(const struct image *image, const Elf64_Shdr *section, size_t offset)
{
    const char *start = image->bytes + section->sh_offset;
    return offset < section->sh_size && memchr(start + offset, '\0', section->sh_size - offset)
               ? start + offset
               : "";
}

static bool find_section(const struct image *image, const char *name, Elf64_Shdr *section)
{
    for (size_t i = 0; i < image->header.e_shnum; i++)
        if (read_section(image, &image->header, i, section) &&
            str_equal(string_in(image, &image->section_names, section->sh_name), name))
            return true;
    return false;
}

bool image_has_section(const struct image *image, const char *name)
{
    return find_section(image, name, &(Elf64_Shdr){0});
}

const char *image_string_named(const struct image *image, const char *name)
{
    Elf64_Shdr symbols;
    Elf64_Shdr names;
    Elf64_Shdr home;
    Elf64_Sym symbol;
    if (!find_section(image, ".symtab", &symbols) ||
        !read_section(image, &image->header, symbols.sh_link, &names))
        return "";
    for (size_t at = 0; at + sizeof symbol <= symbols.sh_size; at += sizeof symbol) {
        memcpy(&symbol, image->bytes + symbols.sh_offset + at, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT &&
            str_equal(string_in(image, &names, symbol.st_name), name) &&
            read_section(image, &image->header, symbol.st_shndx, &home) &&
            home.sh_type != SHT_NOBITS)
            return string_in(image, &home, symbol.st_value - home.sh_addr);
    }
    return "";
}

bool image_imports_main(const struct image *image)
{
    Elf64_Sym symbol;
    for (size_t at = 0; at + sizeof symbol <= image->symbols.size; at += sizeof symbol) {
        memcpy(&symbol, image->symbols.start + at, sizeof symbol);
        if (symbol.st_shndx == SHN_UNDEF && str_equal(name_at(image, symbol.st_name), "main"))
            return true;
    }
    return false;
}

const char *image_missing_library(struct arena *arena, const struct launch *launch)
{
    (void)arena, (void)launch;
    return NULL;
}

str_list image_libraries(struct arena *arena, const struct image *image)
{
    return image_libraries_along(arena, image, env_own(IMAGE_LIBRARY_VARIABLE));
}

str_list image_libraries_along(struct arena *arena, const struct image *image,
                               const char *library_path)
{
    const char *origin = path_parent(arena, fs_absolute(arena, image->path));
    str_list directories = str_split(arena, library_path, ":");
    str_list names = {0};
    Elf64_Dyn entry;
    for (size_t at = 0; at + sizeof entry <= image->entries.size; at += sizeof entry) {
        memcpy(&entry, image->entries.start + at, sizeof entry);
        if (entry.d_tag == DT_NEEDED)
            VEC_PUSH(arena, &names, name_at(image, entry.d_un.d_val));
        const str_list more = str_split(arena,
                                        entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH
                                            ? name_at(image, entry.d_un.d_val)
                                            : NULL,
                                        ":");
        VEC_EACH (directory, &more) {
            const char *rest =
                str_or(str_after(*directory, "$ORIGIN"), str_after(*directory, "${ORIGIN}"));
            VEC_PUSH(arena, &directories, rest ? str_concat(arena, origin, rest, "") : *directory);
        }
    }
    str_list paths = {0};
    VEC_EACH (name, &names)
        VEC_EACH (directory, &directories)
            if (fs_is_file(path_join(arena, *directory, *name)))
                VEC_PUSH(arena, &paths, path_join(arena, *directory, *name));
    return paths;
}
