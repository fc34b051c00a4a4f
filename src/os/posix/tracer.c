#include "os/posix/tracer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "os/ending.h"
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

static bool runs(pid_t pid, const char *program)
{
    char path[sizeof "/proc/2147483647/exe"];
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return fs_is_same(path, program);
}

static long options_for(pid_t pid, const char *program)
{
    return PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
           (runs(pid, program) ? 0 : PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK);
}

/* The invitation stops the child at its exec. Only a thread that was seized can be interrupted
 * later, so it is let go in a stopped state, and seized. */
void tracer_begin(pid_t pid, const char *program)
{
    if (await_stop(pid) && ptrace(PTRACE_DETACH, pid, 0L, (long)SIGSTOP) == 0 && await_stop(pid))
        ptrace(PTRACE_SEIZE, pid, 0L, options_for(pid, program));
    kill(pid, SIGCONT);
}

/* 0 if it stopped for an event. */
static int signal_of(int status)
{
    return status >> 16 == 0 ? WSTOPSIG(status) : 0;
}

bool tracer_delays(int status)
{
    int signal = signal_of(status);
    int event = status >> 16;
    return signal ? signal != SIGCONT && signal != SIGSTOP && !death_is_fault(signal)
                  : event != PTRACE_EVENT_STOP && event != PTRACE_EVENT_EXEC;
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

/* Behind a wrapper, the program is unknown. A copy of it is meant to die, in a death test. */
static bool is_copy_of(struct arena *arena, pid_t pid, pid_t parent)
{
    return runs(pid, str_format(arena, "/proc/%d/exe", parent));
}

struct crash tracer_follow(struct arena *arena, pid_t thread, int status, const char *program)
{
    int signal = signal_of(status);
    const char *state =
        signal ? fs_read_or_null(arena, str_format(arena, "/proc/%d/status", thread)) : NULL;
    bool is_caught = !state || has_signal(state, "\nSigCgt:", signal);
    if (!is_caught && death_is_fault(signal) && !has_signal(state, "\nSigIgn:", signal) &&
        !is_copy_of(arena, thread, (pid_t)read_field(state, "\nPPid:", 10))) {
        siginfo_t info = {0};
        ptrace(PTRACE_GETSIGINFO, thread, 0L, &info);
        return (struct crash){(pid_t)read_field(state, "\nTgid:", 10), thread, signal,
                              info.si_code <= 0};
    }
    /* A signal that a program ignores reaches it only when it is traced. */
    if (!is_caught)
        freeze_hide_interruption(thread);
    if (status >> 16 == PTRACE_EVENT_EXEC)
        ptrace(PTRACE_SETOPTIONS, thread, 0L, options_for(thread, program));
    /* A process that a signal has stopped is to stay so. */
    bool is_suspended = status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, 0L, (long)signal);
    return (struct crash){0};
}
