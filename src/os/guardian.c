#include "os/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/number.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/process_tree.h"

enum {
    MOST_GROUPS = 8192
};

static const double RECHECK = 0.05;

/* It must keep neither a reader of rtest's output waiting, nor a journal in use. */
static void close_all_but(int kept)
{
    struct arena scratch = {0};
    const str_list open = fs_list(&scratch, "/dev/fd");
    VEC_EACH (name, &open)
        if (number_leading(*name) != kept)
            close(number_leading(*name));
    arena_free(&scratch);
}

/* Returns whether any was there. */
static bool signal_tests(pid_t *groups, const char *mark, int number)
{
    bool any =
        process_tree_signal(&(struct process_tree){.mark = mark, .is_orphaned = true}, number) > 0;
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        /* The number of a group that is gone may soon be another's. */
        groups[i] = groups[i] > 0 && kill(-groups[i], number) == 0 ? groups[i] : 0;
        any |= groups[i] > 0;
    }
    return any;
}

static _Noreturn void guard(int pipe, pid_t *groups, const char *mark)
{
    /* So that it outlives a `pkill rtest`, and a signal to rtest's group. */
    setpgid(0, 0);
    prctl(PR_SET_NAME, "test-guardian", 0, 0, 0);
    close_all_but(pipe);
    char byte;
    while (read(pipe, &byte, 1) < 0 && errno == EINTR)
        continue;

    double deadline = clock_now() + PROCESS_TREE_GRACE;
    signal_tests(groups, mark, SIGTERM);
    while (signal_tests(groups, mark, SIGCONT) && clock_now() < deadline)
        clock_sleep(RECHECK);
    signal_tests(groups, mark, SIGKILL);
    _exit(0);
}

void guardian_start(struct guardian *guardian, const char *mark)
{
    int ends[2];
    if (guardian->groups || pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t *groups = mmap(NULL, MOST_GROUPS * sizeof *groups, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* It blocks every signal, since rtest's handlers are of no use to it. */
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &own);
    pid_t pid = groups == MAP_FAILED ? -1 : fork();
    if (pid == 0) {
        close(ends[1]);
        guard(ends[0], groups, mark);
    }
    sigprocmask(SIG_SETMASK, &own, NULL);
    close(ends[0]);
    *guardian = (struct guardian){pid, ends[1], groups == MAP_FAILED ? NULL : groups};
    if (pid < 0)
        guardian_dismiss(guardian);
}

void guardian_replace_group(struct guardian *guardian, pid_t old, pid_t new)
{
    for (size_t i = 0; guardian->groups && i < MOST_GROUPS; i++) {
        if (guardian->groups[i] == old) {
            guardian->groups[i] = new;
            return;
        }
    }
}

void guardian_dismiss(struct guardian *guardian)
{
    /* It is no child any more if something else has ended it, and rtest has collected it. */
    if (guardian->pid > 0 && waitpid(guardian->pid, NULL, WNOHANG) == 0) {
        kill(guardian->pid, SIGKILL);
        waitpid(guardian->pid, NULL, 0);
    }
    if (guardian->pid != 0)
        close(guardian->pipe);
    if (guardian->groups)
        munmap(guardian->groups, MOST_GROUPS * sizeof *guardian->groups);
    *guardian = (struct guardian){0};
}
