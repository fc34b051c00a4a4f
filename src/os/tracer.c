#include "os/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "os/fs.h"

bool tracer_invite(void)
{
    return ptrace(PTRACE_TRACEME, 0, 0L, 0L) == 0;
}

static bool await_stop(pid_t pid)
{
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)pid, &info, WSTOPPED | WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    return info.si_code == CLD_TRAPPED || info.si_code == CLD_STOPPED;
}

/* The invitation stops the child at its exec. Only a thread that was seized can be interrupted
 * later, so it is let go in a stopped state, and seized. */
void tracer_begin(pid_t pid, enum tracing tracing)
{
    long options = PTRACE_O_TRACECLONE;
    if (tracing == TRACE_CHILDREN)
        options |= PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
    if (await_stop(pid) && ptrace(PTRACE_DETACH, pid, 0L, (long)SIGSTOP) == 0 && await_stop(pid))
        ptrace(PTRACE_SEIZE, pid, 0L, options);
    kill(pid, SIGCONT);
}

bool tracer_is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

/* 0 if it stopped for an event. */
static int signal_of(int status)
{
    return status >> 16 == 0 ? WSTOPSIG(status) : 0;
}

void tracer_leave(pid_t thread, int status)
{
    ptrace(PTRACE_DETACH, thread, 0L, (long)signal_of(status));
}

static unsigned long long read_field(const char *status, const char *name, int base)
{
    const char *field = strstr(status, name);
    return field ? strtoull(field + strlen(name), NULL, base) : 0;
}

static bool has_signal(const char *status, const char *set, int signal)
{
    return read_field(status, set, 16) >> (signal - 1) & 1;
}

/* Such a copy is meant to die, in a death test. */
static bool is_copy_of(struct arena *arena, pid_t pid, pid_t parent)
{
    struct stat own;
    struct stat other;
    return stat(str_format(arena, "/proc/%d/exe", pid), &own) == 0 &&
           stat(str_format(arena, "/proc/%d/exe", parent), &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

/* A signal that a program ignores does not reach it, unless it is traced. Then it makes calls such
 * as epoll_wait fail. With the kernel's own code in place of that error, the call is made again. */
static void hide_interruption(pid_t thread)
{
#ifdef __x86_64__
    enum {
        RESTART_UNLESS_HANDLED = 514
    };
    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread, 0L, &registers) != 0 || (long long)registers.orig_rax < 0 ||
        (long long)registers.rax != -EINTR)
        return;
    registers.rax = (unsigned long long)-RESTART_UNLESS_HANDLED;
    ptrace(PTRACE_SETREGS, thread, 0L, &registers);
#else
    (void)thread;
#endif
}

struct crash tracer_follow(struct arena *arena, pid_t thread, int status)
{
    int signal = signal_of(status);
    const char *state =
        signal ? fs_read_or_null(arena, str_format(arena, "/proc/%d/status", thread)) : NULL;
    bool is_caught = !state || has_signal(state, "\nSigCgt:", signal);
    if (!is_caught && tracer_is_fault(signal) && !has_signal(state, "\nSigIgn:", signal) &&
        !is_copy_of(arena, thread, (pid_t)read_field(state, "\nPPid:", 10))) {
        siginfo_t info = {0};
        ptrace(PTRACE_GETSIGINFO, thread, 0L, &info);
        return (struct crash){(pid_t)read_field(state, "\nTgid:", 10), thread, signal,
                              info.si_code <= 0};
    }
    if (!is_caught)
        hide_interruption(thread);
    /* A process that a signal has stopped is to stay so. */
    bool is_suspended = status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, 0L, (long)signal);
    return (struct crash){0};
}
