#include "os/posix/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/posix/helper.h"
#include "os/posix/process_tree.h"

enum {
    MOST_GROUPS = 8192
};

static const double RECHECK = 0.05;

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
    pid_t pid = groups == MAP_FAILED ? -1 : helper_fork("test-guardian", ends[0]);
    if (pid == 0) {
        close(ends[1]);
        guard(ends[0], groups, mark);
    }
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
    helper_dismiss(guardian->pid);
    if (guardian->pid != 0)
        close(guardian->pipe);
    if (guardian->groups)
        munmap(guardian->groups, MOST_GROUPS * sizeof *guardian->groups);
    *guardian = (struct guardian){0};
}
