/* The locks of os/fs.h. */
#include "os/fs.h"
#include "os/windows/system.h"

static void close_held(void *handle)
{
    CloseHandle(*(HANDLE *)handle);
}

static void hold_until_freed(struct arena *arena, HANDLE handle)
{
    arena_defer(arena, close_held, arena_copy(arena, &handle, sizeof handle));
}

/* Nobody can read or write what is locked, so the lock is on a byte beyond any file's end. */
static OVERLAPPED locked_byte(void)
{
    return (OVERLAPPED){.OffsetHigh = MAXLONG};
}

void fs_hold(struct arena *arena, const char *path)
{
    OVERLAPPED byte = locked_byte();
    HANDLE file = system_open(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return;
    LockFileEx(file, 0, 0, 1, 0, &byte);
    hold_until_freed(arena, file);
}

bool fs_is_held(const char *path)
{
    OVERLAPPED byte = locked_byte();
    HANDLE file = system_open(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool is_free =
        LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &byte);
    bool is_held = !is_free && GetLastError() == ERROR_LOCK_VIOLATION;
    /* Closing would release it too, but only when the system gets round to that. */
    if (is_free)
        UnlockFileEx(file, 0, 1, 0, &byte);
    CloseHandle(file);
    return is_held;
}

/* A directory cannot be locked. An object that is named after it exists while its maker holds it.
 */
bool fs_try_lock(struct arena *arena, const char *path)
{
    BY_HANDLE_FILE_INFORMATION info = {0};
    HANDLE file = system_open(path, FILE_READ_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return true;
    GetFileInformationByHandle(file, &info);
    CloseHandle(file);
    const char *name = str_format(arena, "Global\\rtest-%lx-%lx-%lx", info.dwVolumeSerialNumber,
                                  info.nFileIndexHigh, info.nFileIndexLow);
    HANDLE token = CreateEventA(NULL, FALSE, FALSE, name);
    bool is_taken = GetLastError() == (token ? ERROR_ALREADY_EXISTS : ERROR_ACCESS_DENIED);
    if (token && is_taken)
        CloseHandle(token);
    else if (token)
        hold_until_freed(arena, token);
    return !is_taken;
}
