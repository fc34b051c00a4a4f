#include "os/terminal.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

#include "os/posix/signals.h"
#include "os/posix/spawn.h"

bool terminal_run(const struct launch *launch, struct ending *out, struct error *err)
{
    const struct sigaction ignore = {.sa_handler = SIG_IGN};
    struct sigaction interrupt;
    pid_t pid;
    int status = 0;
    sigaction(SIGINT, &ignore, &interrupt);
    bool ok = spawn(launch, SPAWN_INTERACTIVE, NULL, NULL, &pid, err);
    while (ok && waitpid(pid, &status, 0) < 0 && errno == EINTR) {
        signals_suspend_if_asked();
        if (signals_stop_requested())
            kill(pid, signals_stop_requested());
    }
    sigaction(SIGINT, &interrupt, NULL);
    *out = (struct ending){.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                           .death = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
    return ok;
}
