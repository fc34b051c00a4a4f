#include "os/windows/gpu_helper.h"

#include "os/gpu_cuda.h"
#include "os/windows/system.h"

void gpu_helper_serve(struct arena *arena, const str_list *arguments)
{
    if (arguments->count != 1 || !str_equal(arguments->items[0], GPU_HELPER_ARGUMENT))
        return;
    const char *text = gpu_cuda_list(arena, GPU_HELPER_LIBRARY);
    bool ok =
        WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), text, (DWORD)strlen(text), &(DWORD){0}, NULL);
    /* A normal exit would wait for the driver to shut down. */
    TerminateProcess(GetCurrentProcess(), !ok);
}
