#include "os/posix/helper.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "os/clock.h"
#include "os/fs.h"

/* A helper that is stuck in a GPU's driver outlives even SIGKILL. */
static const double KILL_SECONDS = 1;
static const double RECHECK_SECONDS = 0.0002;

static void close_all_but(const descriptor_list *kept)
{
    struct arena scratch = {0};
    const str_list open = fs_list(&scratch, "/dev/fd");
    VEC_EACH (name, &open) {
        bool is_kept = false;
        VEC_EACH (fd, kept)
            is_kept |= *fd == number_leading(*name);
        if (!is_kept)
            close(number_leading(*name));
    }
    arena_free(&scratch);
}

pid_t helper_fork(const char *name, int kept)
{
    return helper_fork_keeping(name, &(descriptor_list){&kept, 1, 1});
}

pid_t helper_fork_keeping(const char *name, const descriptor_list *kept)
{
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &own);
    pid_t pid = fork();
    if (pid != 0) {
        sigprocmask(SIG_SETMASK, &own, NULL);
        return pid;
    }
    /* So that it outlives a `pkill rtest`, and a signal to rtest's group. */
    setpgid(0, 0);
    prctl(PR_SET_NAME, name, 0, 0, 0);
    close_all_but(kept);
    return 0;
}

void helper_dismiss(pid_t pid)
{
    /* It is no child any more if it has ended, and rtest has collected it. */
    if (pid <= 0 || waitpid(pid, NULL, WNOHANG) != 0)
        return;
    kill(pid, SIGKILL);
    double deadline = clock_now() + KILL_SECONDS;
    while (waitpid(pid, NULL, WNOHANG) == 0 && clock_now() < deadline)
        clock_sleep(RECHECK_SECONDS);
}
