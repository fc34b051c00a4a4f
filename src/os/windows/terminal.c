#include "os/terminal.h"

#include "os/windows/ending.h"
#include "os/windows/process_tree.h"
#include "os/windows/signals.h"
#include "os/windows/spawn.h"

/* What else asks rtest to stop comes from the console, which tells the program too. */
bool terminal_run(const struct launch *launch, struct ending *out, struct error *err)
{
    *out = (struct ending){0};
    if (!signals_catch(err))
        return false;
    HANDLE job = process_tree_create();
    HANDLE process = spawn(launch, job, NULL, NULL, err);
    if (process) {
        DWORD code = 0;
        signals_ignore_keys(true);
        WaitForSingleObject(process, INFINITE);
        signals_ignore_keys(false);
        GetExitCodeProcess(process, &code);
        ending_take_exit_code(out, code);
        CloseHandle(process);
    }
    CloseHandle(job);
    return process != NULL;
}
