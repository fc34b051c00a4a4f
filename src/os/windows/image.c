/* Reads Portable Executables. */
#include "os/image.h"

#include "base/bytes.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/process.h"
#include "os/windows/system.h"

const char IMAGE_LIBRARY_VARIABLE[] = "PATH";
const bool IMAGE_MAY_BE_MSVC = true;

struct image {
    const char *bytes;
    size_t size;
    const char *path;
    IMAGE_NT_HEADERS64 header;
    VEC(IMAGE_SECTION_HEADER) sections;
};

static void unmap(void *bytes)
{
    UnmapViewOfFile(bytes);
}

static bool copy_from(const struct image *image, size_t offset, void *out, size_t size)
{
    bool holds = offset <= image->size && size <= image->size - offset;
    if (holds)
        memcpy(out, image->bytes + offset, size);
    return holds;
}

static bool read_headers(struct arena *arena, struct image *image)
{
    IMAGE_DOS_HEADER stub;
    IMAGE_SECTION_HEADER section;
    if (!copy_from(image, 0, &stub, sizeof stub) || stub.e_magic != IMAGE_DOS_SIGNATURE ||
        !copy_from(image, (DWORD)stub.e_lfanew, &image->header, sizeof image->header) ||
        image->header.Signature != IMAGE_NT_SIGNATURE)
        return false;
    size_t table = (DWORD)stub.e_lfanew + offsetof(IMAGE_NT_HEADERS64, OptionalHeader) +
                   image->header.FileHeader.SizeOfOptionalHeader;
    for (size_t i = 0; i < image->header.FileHeader.NumberOfSections; i++)
        if (copy_from(image, table + i * sizeof section, &section, sizeof section) &&
            (size_t)section.PointerToRawData + section.SizeOfRawData <= image->size)
            VEC_PUSH(arena, &image->sections, section);
    return true;
}

struct image *image_open(struct arena *arena, const char *path)
{
    HANDLE file = fs_is_file(path) ? system_open(path, GENERIC_READ) : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    LARGE_INTEGER size = {.QuadPart = 0};
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    GetFileSizeEx(file, &size);
    CloseHandle(file);
    if (!mapping)
        return NULL;
    char *bytes = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, (size_t)size.QuadPart);
    CloseHandle(mapping);
    if (!bytes)
        return NULL;
    struct image *image = ARENA_NEW(arena, struct image);
    *image = (struct image){.bytes = bytes, .size = (size_t)size.QuadPart, .path = path};
    /* A file that is mapped cannot be replaced, and this may be a report that is about to be. */
    if (!read_headers(arena, image)) {
        unmap(bytes);
        return NULL;
    }
    arena_defer(arena, unmap, bytes);
    return image;
}

static bool is_named(const IMAGE_SECTION_HEADER *section, const char *name)
{
    return strlen(name) <= sizeof section->Name &&
           strncmp((const char *)section->Name, name, sizeof section->Name) == 0;
}

/* GPU test programs hold gigabytes of device code, so only the sections with text are searched. */
bool image_contains(const struct image *image, const char *first, const char *second)
{
    struct arena scratch = {0};
    const char *text = str_concat(&scratch, first, second, "");
    bool contains = false;
    VEC_EACH (section, &image->sections)
        if (!contains && (is_named(section, ".rdata") || is_named(section, ".idata")))
            contains = bytes_find(image->bytes + section->PointerToRawData, section->SizeOfRawData,
                                  text) != NULL;
    arena_free(&scratch);
    return contains;
}

bool image_has_section(const struct image *image, const char *name)
{
    VEC_EACH (section, &image->sections)
        if (is_named(section, name))
            return true;
    return false;
}

/* The names of variables are in a file of their own, if anywhere. */
const char *image_string_named(const struct image *image, const char *name)
{
    (void)image, (void)name;
    return "";
}

/* Where in the file an address of the loaded program comes from; past the end if nowhere. */
static size_t offset_of(const struct image *image, ULONGLONG address)
{
    VEC_EACH (section, &image->sections)
        if (address >= section->VirtualAddress &&
            address - section->VirtualAddress < section->SizeOfRawData)
            return section->PointerToRawData + (address - section->VirtualAddress);
    return image->size;
}

static const char *text_at(const struct image *image, ULONGLONG address)
{
    size_t offset = offset_of(image, address);
    return memchr(image->bytes + offset, '\0', image->size - offset) ? image->bytes + offset : "";
}

/* What it takes from one DLL. Fails past the last. */
static bool read_import(const struct image *image, size_t index, IMAGE_IMPORT_DESCRIPTOR *out)
{
    const IMAGE_OPTIONAL_HEADER64 *header = &image->header.OptionalHeader;
    DWORD table = header->DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    return header->Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC &&
           copy_from(image, offset_of(image, table + index * sizeof *out), out, sizeof *out) &&
           out->Name != 0;
}

bool image_imports_main(const struct image *image)
{
    IMAGE_IMPORT_DESCRIPTOR import;
    ULONGLONG entry;
    for (size_t i = 0; read_import(image, i, &import); i++)
        for (size_t at = offset_of(image, import.OriginalFirstThunk);
             copy_from(image, at, &entry, sizeof entry) && entry != 0; at += sizeof entry)
            if (str_equal(text_at(image, entry + offsetof(IMAGE_IMPORT_BY_NAME, Name)), "main"))
                return true;
    return false;
}

str_list image_libraries(struct arena *arena, const struct image *image)
{
    return image_libraries_along(arena, image, env_own(IMAGE_LIBRARY_VARIABLE));
}

static const char *system_folder(struct arena *arena)
{
    return path_join(arena, str_or(env_own("SystemRoot"), "C:/Windows"), "");
}

/* In the loader's order, in which the system's folders come before the others. */
static str_list search_folders(struct arena *arena, const char *program, const char *others)
{
    str_list folders = {0};
    const str_list rest = str_split(arena, others, ";\"");
    VEC_PUSH(arena, &folders, path_parent(arena, fs_absolute(arena, program)));
    VEC_PUSH(arena, &folders, path_join(arena, system_folder(arena), "System32"));
    VEC_PUSH(arena, &folders, system_folder(arena));
    str_list_append(arena, &folders, &rest);
    return folders;
}

/* Adds the files of the DLLs that it names, except the system's. Returns the name of one that is
 * nowhere, or NULL. */
static const char *add_libraries(struct arena *arena, const struct image *image,
                                 const str_list *folders, str_list *paths)
{
    const char *missing = NULL;
    IMAGE_IMPORT_DESCRIPTOR import;
    for (size_t i = 0; read_import(image, i, &import); i++) {
        const char *name = text_at(image, import.Name);
        const char *path = NULL;
        /* Such a name is no file's. The loader maps it to one of the system's DLLs. */
        if (path_starts_alike(name, "api-", 4) || path_starts_alike(name, "ext-", 4))
            continue;
        VEC_EACH (folder, folders)
            if (!path && fs_is_file(path_join(arena, *folder, name)))
                path = path_join(arena, *folder, name);
        if (!path)
            missing = str_or(missing, name);
        else if (!path_is_inside(path, system_folder(arena)))
            str_list_add_once(arena, paths, path);
    }
    return missing;
}

str_list image_libraries_along(struct arena *arena, const struct image *image,
                               const char *library_path)
{
    const str_list folders = search_folders(arena, image->path, library_path);
    str_list paths = {0};
    add_libraries(arena, image, &folders, &paths);
    return paths;
}

const char *image_missing_library(struct arena *arena, const struct launch *launch)
{
    if (!launch->path)
        return NULL;
    struct arena scratch = {0};
    const str_list folders =
        search_folders(&scratch, launch->path,
                       str_concat(&scratch, str_or(launch->directory, "."), ";",
                                  str_or(env_get(&launch->env, IMAGE_LIBRARY_VARIABLE), "")));
    const char *missing = NULL;
    str_list paths = {0};
    VEC_PUSH(&scratch, &paths, launch->path);
    for (size_t i = 0; i < paths.count && !missing; i++) {
        const struct image *image = image_open(&scratch, paths.items[i]);
        missing = image ? add_libraries(&scratch, image, &folders, &paths) : NULL;
    }
    missing = str_copy(arena, missing);
    arena_free(&scratch);
    return missing;
}
