/* Windows' own interface, and the conversions that every call of it needs. rtest's text is UTF-8,
 * and reaches the system as UTF-16, so no code page has a say. */
#ifndef RTEST_OS_WINDOWS_SYSTEM_H
#define RTEST_OS_WINDOWS_SYSTEM_H

#include <windows.h>

#include "base/error.h"

wchar_t *system_wide(struct arena *arena, const char *text);
char *system_narrow(struct arena *arena, const wchar_t *text);

/* A path for the file functions. It is absolute, and in the form that may be longer than MAX_PATH
 * if it needs that. */
wchar_t *system_path(struct arena *arena, const char *path);
/* The reverse: as os/path.h spells it. */
char *system_path_text(struct arena *arena, const wchar_t *path);
/* With backslashes, as cmd and the program loader want it. */
char *system_backslashed(struct arena *arena, const char *path);

/* Opens an existing file or directory, and does not keep others from using it. */
HANDLE system_open(const char *path, DWORD access);

/* As clock_wall counts. */
double system_seconds(FILETIME time);

/* The system's words for GetLastError. */
char *system_describe_error(struct arena *arena);
/* Sets errno to its nearest match, so that a file's fault reads as on other systems. It is false.
 */
bool system_fail_with_errno(void);

#endif
