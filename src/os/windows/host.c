#include "os/host.h"

#include <stdint.h>
#include <stdlib.h>

#include "os/path.h"
#include "os/windows/gpu_helper.h"
#include "os/windows/system.h"

/* It needs windows.h first. */
#include <bcrypt.h>

enum {
    LONGEST_PATH = 32768,
    LONGEST_NAME = 256,
};

/* The C runtime's own splitting of the command line, which main gets in the ANSI code page. */
int split_command_line(int *count, wchar_t ***words, wchar_t ***env, int expands_wildcards,
                       int *allocation_mode) __asm__("__wgetmainargs");

/* The console's settings outlast rtest, so they are put back. */
static const DWORD streams[] = {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
static DWORD old_modes[COUNT_OF(streams)];
static UINT old_code_page;

static void restore_console(void)
{
    for (size_t i = COUNT_OF(streams); i-- > 0;)
        SetConsoleMode(GetStdHandle(streams[i]), old_modes[i]);
    SetConsoleOutputCP(old_code_page);
}

static void prepare_console(void)
{
    bool is_used = false;
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        HANDLE stream = GetStdHandle(streams[i]);
        if (GetConsoleMode(stream, &old_modes[i])) {
            SetConsoleMode(stream, old_modes[i] | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
            is_used = true;
        }
    }
    old_code_page = GetConsoleOutputCP();
    if (is_used && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

str_list host_begin(struct arena *arena, int argc, char **argv)
{
    (void)argv;
    /* A missing DLL or a crash then opens no dialog box, in rtest or in what it starts. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    prepare_console();
    wchar_t **wide;
    wchar_t **env;
    split_command_line(&argc, &wide, &env, 0, &(int){0});
    str_list words = {0};
    for (int i = 1; i < argc; i++)
        VEC_PUSH(arena, &words, system_narrow(arena, wide[i]));
    gpu_helper_serve(arena, &words);
    return words;
}

/* The mask covers only one group of up to 64 processors, so it counts only where it leaves some
 * out. */
size_t host_cpu_count(void)
{
    DWORD_PTR own = 0;
    DWORD_PTR all = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own != 0 && own != all)
        return (size_t)__builtin_popcountll(own);
    return MAX(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

size_t host_descriptor_limit(void)
{
    return SIZE_MAX;
}

long host_process_id(void)
{
    return (long)GetCurrentProcessId();
}

char *host_system(struct arena *arena)
{
    return str_copy(arena, "windows");
}

char *host_own_program(struct arena *arena)
{
    wchar_t path[LONGEST_PATH];
    return GetModuleFileNameW(NULL, path, LONGEST_PATH) > 0 ? system_path_text(arena, path) : NULL;
}

char *host_short_name(struct arena *arena)
{
    wchar_t name[LONGEST_NAME] = L"";
    GetComputerNameExW(ComputerNameDnsHostname, name, &(DWORD){LONGEST_NAME});
    return system_narrow(arena, name);
}

char *host_random_token(struct arena *arena)
{
    unsigned long long bits[2] = {0, 0};
    BCryptGenRandom(NULL, (UCHAR *)bits, sizeof bits, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    return str_format(arena, "%016llx%016llx", bits[0], bits[1]);
}
