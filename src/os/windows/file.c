#include "os/file.h"

#include <errno.h>

#include "os/fs.h"
#include "os/path.h"
#include "os/windows/signals.h"

enum {
    /* A write that takes long only because it is large must not look stalled. */
    LARGEST_WRITE = 32 * 1024,
    LARGEST_READ = 1024 * 1024 * 1024,
};

static HANDLE handle_of(file_handle file)
{
    return (HANDLE)file; /* NOLINT(performance-no-int-to-ptr): a handle is no address */
}

file_handle file_open(const char *path, enum file_purpose purpose)
{
    static const struct {
        DWORD access;
        DWORD creation;
    } ways[] = {[TO_READ] = {GENERIC_READ, OPEN_EXISTING},
                [TO_PEEK] = {GENERIC_READ, OPEN_EXISTING},
                [TO_OVERWRITE] = {GENERIC_WRITE, CREATE_ALWAYS},
                [TO_APPEND] = {FILE_GENERIC_WRITE & ~(DWORD)FILE_WRITE_DATA, OPEN_ALWAYS}};
    /* NTFS would take "12:30.xml" for a hidden stream of the file "12". */
    const char *colon = strrchr(path_base(path), ':');
    if (purpose == TO_OVERWRITE && colon && colon[1] && colon != path + 1) {
        errno = EINVAL;
        return NO_FILE;
    }
    struct arena scratch = {0};
    HANDLE file = CreateFileW(system_path(&scratch, path), ways[purpose].access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              ways[purpose].creation, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        system_fail_with_errno();
        errno = fs_is_directory(path) ? EISDIR : errno;
    }
    arena_free(&scratch);
    return (file_handle)file;
}

file_handle file_standard_output(void)
{
    return (file_handle)GetStdHandle(STD_OUTPUT_HANDLE);
}

file_handle file_standard_error(void)
{
    return (file_handle)GetStdHandle(STD_ERROR_HANDLE);
}

bool file_close(file_handle file)
{
    return CloseHandle(handle_of(file)) || system_fail_with_errno();
}

bool file_seek(file_handle file, size_t offset)
{
    LARGE_INTEGER position = {.QuadPart = (LONGLONG)offset};
    return SetFilePointerEx(handle_of(file), position, NULL, FILE_BEGIN) ||
           system_fail_with_errno();
}

ptrdiff_t file_read(file_handle file, char *bytes, size_t size)
{
    DWORD count = 0;
    bool ok = ReadFile(handle_of(file), bytes, (DWORD)MIN(size, LARGEST_READ), &count, NULL) ||
              GetLastError() == ERROR_BROKEN_PIPE || system_fail_with_errno();
    return ok ? (ptrdiff_t)count : -1;
}

bool file_write(file_handle file, const char *bytes, size_t length)
{
    bool ok = true;
    for (DWORD written = 0; ok && length > 0; bytes += written, length -= written) {
        signals_note_writing(true);
        ok = WriteFile(handle_of(file), bytes, (DWORD)MIN(length, LARGEST_WRITE), &written, NULL) ||
             system_fail_with_errno();
        signals_note_writing(false);
    }
    return ok;
}

size_t file_columns(file_handle file)
{
    DWORD mode;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleMode(handle_of(file), &mode) || !(mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) ||
        !GetConsoleScreenBufferInfo(handle_of(file), &screen))
        return 0;
    return (size_t)screen.srWindow.Right - (size_t)screen.srWindow.Left + 1;
}

bool file_make_directory(const char *path)
{
    struct arena scratch = {0};
    bool ok = CreateDirectoryW(system_path(&scratch, path), NULL) || system_fail_with_errno();
    arena_free(&scratch);
    return ok;
}
