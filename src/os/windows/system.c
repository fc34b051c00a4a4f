#include "os/windows/system.h"

#include <errno.h>
#include <stdint.h>

#include "os/path.h"

enum {
    /* A directory must leave room for a file's short name. */
    LONGEST_PLAIN_PATH = MAX_PATH - 13,
    MESSAGE_SIZE = 512,
};

wchar_t *system_wide(struct arena *arena, const char *text)
{
    size_t size = strlen(text) + 1;
    wchar_t *wide = ARENA_ARRAY(arena, wchar_t, size);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)size);
    return wide;
}

char *system_narrow(struct arena *arena, const wchar_t *text)
{
    size_t size = 3 * wcslen(text) + 1;
    char *narrow = ARENA_ARRAY(arena, char, size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, (int)size, NULL, NULL);
    return narrow;
}

wchar_t *system_path(struct arena *arena, const char *path)
{
    const wchar_t *given = system_wide(arena, path);
    DWORD size = GetFullPathNameW(given, 0, NULL, NULL) + 1;
    wchar_t *full = ARENA_ARRAY(arena, wchar_t, size);
    if (GetFullPathNameW(given, size, full, NULL) <= LONGEST_PLAIN_PATH)
        return full;
    const char *text = system_narrow(arena, full);
    const char *share = str_after(text, "\\\\");
    if (share && strchr("?.", *share) && share[1] == '\\')
        return full;
    return system_wide(arena,
                       str_concat(arena, "\\\\?\\", share ? "UNC\\" : "", str_or(share, text)));
}

char *system_path_text(struct arena *arena, const wchar_t *path)
{
    const char *text = system_narrow(arena, path);
    const char *share = str_after(text, "\\\\?\\UNC\\");
    text = share ? str_concat(arena, "//", share, "") : str_or(str_after(text, "\\\\?\\"), text);
    char *spelt = path_join(arena, text, "");
    /* A shell keeps the case in which the drive was typed. */
    if (spelt[0] >= 'a' && spelt[0] <= 'z' && spelt[1] == ':')
        spelt[0] = (char)(spelt[0] - 'a' + 'A');
    return spelt;
}

char *system_backslashed(struct arena *arena, const char *path)
{
    char *text = str_copy(arena, path);
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '\\';
    return text;
}

HANDLE system_open(const char *path, DWORD access)
{
    struct arena scratch = {0};
    HANDLE file = CreateFileW(system_path(&scratch, path), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    arena_free(&scratch);
    return file;
}

char *system_describe_error(struct arena *arena)
{
    DWORD code = GetLastError();
    wchar_t text[MESSAGE_SIZE];
    if (FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                           FORMAT_MESSAGE_MAX_WIDTH_MASK,
                       NULL, code, 0, text, MESSAGE_SIZE, NULL) == 0)
        return str_format(arena, "error %lu", code);
    const char *words = str_trim(arena, system_narrow(arena, text));
    return str_slice(arena, words, strlen(words) - str_ends(words, "."));
}

static int errno_of(DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
        return EINVAL;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_OPERATION_ABORTED:
        return ETIMEDOUT;
    default:
        return EIO;
    }
}

bool system_fail_with_errno(void)
{
    errno = errno_of(GetLastError());
    return false;
}

/* Windows counts tenths of microseconds since 1601. */
double system_seconds(FILETIME time)
{
    static const int64_t ticks_before_1970 = 116444736000000000;
    int64_t ticks = (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
    return (double)(ticks - ticks_before_1970) / 1e7;
}
