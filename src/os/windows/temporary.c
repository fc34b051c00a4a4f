/* The directories of os/fs.h in which test programs are to write. GoogleTest aborts if the path of
 * its report has a letter outside the ANSI code page. */
#include "os/env.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include "os/room.h"
#include "os/windows/system.h"

/* It needs windows.h first. */
#include <sddl.h>

enum {
    TEMPORARY_ROOM = 1024 * 1024,
    /* This leaves room within MAX_PATH for a folder, and a file that is named after a program. */
    LONGEST_DIRECTORY = 150,
    RANDOM_DIGITS = 10,
};

/* All rights for the owner, the system and the administrators, and none that are inherited. */
#define PRIVATE_RIGHTS L"D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)"

static bool suits_programs(const char *path)
{
    return room_keeps_letters(path) && strlen(path) <= LONGEST_DIRECTORY;
}

const char *fs_name_for_programs(struct arena *arena, const char *directory)
{
    if (suits_programs(directory))
        return directory;
    wchar_t name[MAX_PATH];
    DWORD length = GetShortPathNameW(system_path(arena, directory), name, MAX_PATH);
    const char *other = length > 0 && length < MAX_PATH ? system_path_text(arena, name) : NULL;
    return other && suits_programs(other) ? other : NULL;
}

static bool make_private(struct arena *arena, const char *path)
{
    SECURITY_ATTRIBUTES rights = {.nLength = sizeof rights};
    bool ok = ConvertStringSecurityDescriptorToSecurityDescriptorW(
                  PRIVATE_RIGHTS, SDDL_REVISION_1, &rights.lpSecurityDescriptor, NULL) &&
              CreateDirectoryW(system_path(arena, path), &rights);
    LocalFree(rights.lpSecurityDescriptor);
    return ok;
}

/* The user's own places are named after the user, and a volume need not have short names. Anyone
 * may make a directory in the last place. */
char *fs_make_temporary(struct arena *arena, struct error *err)
{
    static const char *const variables[] = {"TMPDIR", "TMP", "TEMP", "ProgramData"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *place = env_own(variables[i]);
        const char *parent = place ? fs_name_for_programs(arena, fs_absolute(arena, place)) : NULL;
        if (!parent || fs_free_space(parent) < TEMPORARY_ROOM)
            continue;
        char *path =
            path_join(arena, parent,
                      str_format(arena, "rtest-%.*s", RANDOM_DIGITS, host_random_token(arena)));
        if (make_private(arena, path))
            return path;
    }
    error_write(err, "cannot create a temporary directory; set TMP to a writable one with a short "
                     "path in ASCII");
    return NULL;
}
