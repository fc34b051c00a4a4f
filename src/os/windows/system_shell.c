#include "os/system_shell.h"

#include "os/path.h"
#include "os/windows/system.h"

const char SYSTEM_SHELL[] = "cmd";

const char *system_shell_path(struct arena *arena)
{
    wchar_t folder[MAX_PATH] = L"";
    GetSystemDirectoryW(folder, MAX_PATH);
    return path_join(arena, system_path_text(arena, folder), "cmd.exe");
}
