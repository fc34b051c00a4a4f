#include "os/fs.h"

#include "os/clock.h"
#include "os/path.h"
#include "os/windows/system.h"

/* A virus scanner or the search index opens a new file for a moment, and then it cannot be moved.
 */
static const double RENAME_PATIENCE = 2;
static const double RENAME_PAUSE = 0.02;

enum {
    LONGEST_PATH = 32768
};

/* Of what a link leads to. */
static bool inspect(const char *path, BY_HANDLE_FILE_INFORMATION *out)
{
    HANDLE file = system_open(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool ok = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, out);
    CloseHandle(file);
    return ok;
}

/* The same without the file's identity. Only a link has to be opened for that, which is slow. */
static bool glance(const char *path, BY_HANDLE_FILE_INFORMATION *out)
{
    struct arena scratch = {0};
    WIN32_FILE_ATTRIBUTE_DATA data;
    bool ok = GetFileAttributesExW(system_path(&scratch, path), GetFileExInfoStandard, &data);
    arena_free(&scratch);
    if (!ok || (data.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT))
        return ok && inspect(path, out);
    *out = (BY_HANDLE_FILE_INFORMATION){.dwFileAttributes = data.dwFileAttributes,
                                        .ftLastWriteTime = data.ftLastWriteTime,
                                        .nFileSizeHigh = data.nFileSizeHigh,
                                        .nFileSizeLow = data.nFileSizeLow};
    return true;
}

/* Of a link itself. */
static DWORD attributes_of(const char *path)
{
    struct arena scratch = {0};
    DWORD attributes = GetFileAttributesW(system_path(&scratch, path));
    arena_free(&scratch);
    return attributes;
}

/* Such as NUL and CON, which are in every directory, and named pipes. Opening one to look at it
 * could use it up. */
static bool is_device(const char *path)
{
    struct arena scratch = {0};
    bool is = wcsncmp(system_path(&scratch, path), L"\\\\.\\", 4) == 0;
    arena_free(&scratch);
    return is;
}

bool fs_exists(const char *path)
{
    return is_device(path) || glance(path, &(BY_HANDLE_FILE_INFORMATION){0});
}

bool fs_is_directory(const char *path)
{
    BY_HANDLE_FILE_INFORMATION info;
    return !is_device(path) && glance(path, &info) &&
           (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool fs_is_file(const char *path)
{
    BY_HANDLE_FILE_INFORMATION info;
    return !is_device(path) && glance(path, &info) &&
           !(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool fs_is_special(const char *path)
{
    return is_device(path) || fs_is_directory(path);
}

/* Other reparse points are plain files that a filter serves, as in a folder of OneDrive's. */
bool fs_is_link(const char *path)
{
    struct arena scratch = {0};
    WIN32_FIND_DATAW entry;
    HANDLE search = strpbrk(path, "*?") ? INVALID_HANDLE_VALUE
                                        : FindFirstFileW(system_path(&scratch, path), &entry);
    arena_free(&scratch);
    return search != INVALID_HANDLE_VALUE && FindClose(search) &&
           (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           IsReparseTagNameSurrogate(entry.dwReserved0);
}

static bool can_open(const char *path, DWORD access)
{
    HANDLE file = system_open(path, access);
    return file != INVALID_HANDLE_VALUE && CloseHandle(file);
}

/* Of a directory, this right is the one to add files. */
bool fs_is_writable(const char *path)
{
    return can_open(path, FILE_WRITE_DATA);
}

bool fs_is_usable(const char *path)
{
    return can_open(path, GENERIC_READ | GENERIC_WRITE);
}

bool fs_is_same(const char *path, const char *other)
{
    BY_HANDLE_FILE_INFORMATION a;
    BY_HANDLE_FILE_INFORMATION b;
    return inspect(path, &a) && inspect(other, &b) &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

double fs_modified(const char *path)
{
    BY_HANDLE_FILE_INFORMATION info;
    return glance(path, &info) ? system_seconds(info.ftLastWriteTime) : 0;
}

size_t fs_size(const char *path)
{
    BY_HANDLE_FILE_INFORMATION info;
    return glance(path, &info) ? (size_t)info.nFileSizeHigh << 32 | info.nFileSizeLow : 0;
}

double fs_free_space(const char *path)
{
    struct arena scratch = {0};
    ULARGE_INTEGER bytes;
    bool ok = GetDiskFreeSpaceExW(system_path(&scratch, str_concat(&scratch, path, "/", "")),
                                  &bytes, NULL, NULL);
    arena_free(&scratch);
    return ok ? (double)bytes.QuadPart : 0;
}

char *fs_working_directory(struct arena *arena)
{
    return fs_absolute(arena, ".");
}

/* Only a link in the last place is resolved. People map a deep folder to a drive letter to keep
 * paths short, and to resolve everything would undo that. */
char *fs_absolute(struct arena *arena, const char *path)
{
    wchar_t resolved[LONGEST_PATH];
    DWORD length = 0;
    struct arena scratch = {0};
    const wchar_t *full = system_path(&scratch, *path ? path : ".");
    HANDLE target = fs_is_link(path) ? system_open(path, 0) : INVALID_HANDLE_VALUE;
    if (target != INVALID_HANDLE_VALUE) {
        length = GetFinalPathNameByHandleW(target, resolved, LONGEST_PATH, 0);
        CloseHandle(target);
    } else {
        length = GetLongPathNameW(full, resolved, LONGEST_PATH);
    }
    char *text = str_copy(
        arena, system_path_text(&scratch, length > 0 && length < LONGEST_PATH ? resolved : full));
    arena_free(&scratch);
    return text;
}

/* The path with its last name in the file's own letters, so that a program has one name. */
static char *as_on_disk(struct arena *arena, char *path)
{
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(system_path(arena, path), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return path;
    FindClose(search);
    return path_join(arena, path_parent(arena, path), system_narrow(arena, entry.cFileName));
}

/* The endings of what Windows can start, in the order in which cmd tries them. */
static const char *const endings[] = {".com", ".exe", ".bat", ".cmd"};

/* An alias of the app store's, such as python.exe, can be started though it cannot be opened. */
bool fs_is_executable(const char *path)
{
    const char *own = str_or(strrchr(path_base(path), '.'), "");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (_stricmp(own, endings[i]) == 0)
            return attributes_of(path) != INVALID_FILE_ATTRIBUTES && !fs_is_special(path);
    return false;
}

static char *find_program_at(struct arena *arena, char *path)
{
    if (fs_is_executable(path))
        return as_on_disk(arena, path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *whole = str_concat(arena, path, endings[i], "");
        if (fs_is_executable(whole))
            return as_on_disk(arena, whole);
    }
    return NULL;
}

char *fs_find_program(struct arena *arena, const char *name, const char *search_path,
                      const char *directory)
{
    if (path_has_folder(name))
        return find_program_at(arena, path_join(arena, directory, name));
    const str_list entries = str_split(arena, search_path, ";\"");
    VEC_EACH (entry, &entries) {
        char *path =
            find_program_at(arena, path_join(arena, path_join(arena, directory, *entry), name));
        if (path)
            return path;
    }
    return NULL;
}

str_list fs_list(struct arena *arena, const char *directory)
{
    str_list names = {0};
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(system_path(arena, path_join(arena, directory, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = system_narrow(arena, entry.cFileName);
        if (!str_equal(name, ".") && !str_equal(name, ".."))
            VEC_PUSH(arena, &names, name);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    str_list_sort(&names);
    return names;
}

bool fs_rename(const char *from, const char *to)
{
    struct arena scratch = {0};
    const wchar_t *old_name = system_path(&scratch, from);
    const wchar_t *new_name = system_path(&scratch, to);
    double deadline = clock_now() + RENAME_PATIENCE;
    bool ok;
    while (!(ok = MoveFileExW(old_name, new_name, MOVEFILE_REPLACE_EXISTING)) &&
           (GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION) &&
           clock_now() < deadline)
        clock_sleep(RENAME_PAUSE);
    ok = ok || system_fail_with_errno();
    arena_free(&scratch);
    return ok;
}

void fs_remove_if_empty(const char *directory)
{
    struct arena scratch = {0};
    if (!fs_is_link(directory))
        RemoveDirectoryW(system_path(&scratch, directory));
    arena_free(&scratch);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree is */
void fs_remove(const char *path)
{
    DWORD attributes = attributes_of(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return;
    struct arena scratch = {0};
    const wchar_t *name = system_path(&scratch, path);
    bool is_directory = attributes & FILE_ATTRIBUTE_DIRECTORY;
    const str_list inside =
        is_directory && !fs_is_link(path) ? fs_list(&scratch, path) : (str_list){0};
    VEC_EACH (entry, &inside)
        fs_remove(path_join(&scratch, path, *entry));
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(name, FILE_ATTRIBUTE_NORMAL);
    if (is_directory)
        RemoveDirectoryW(name);
    else
        DeleteFileW(name);
    arena_free(&scratch);
}
