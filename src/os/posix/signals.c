#include "os/posix/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "os/clock.h"

static int wake_pipe[2] = {-1, -1};
static volatile sig_atomic_t stop_signal;
static volatile sig_atomic_t suspension_signal; /* with which to stop, or 0 */
static void (*suspension_handler)(void *context, bool stops);
static void *suspension_context;

static void wake(void)
{
    int saved_errno = errno;
    /* If the pipe is full, the loop wakes anyway. */
    ssize_t ignored = write(wake_pipe[1], "", 1);
    (void)ignored;
    errno = saved_errno;
}

static void on_signal(int number)
{
    if (number != SIGCHLD && !stop_signal)
        stop_signal = number;
    wake();
}

/* The kernel drops SIGTSTP where no shell could make rtest go on. That is right for a terminal's,
 * but whoever sends one by hand can send SIGCONT too. */
static void on_suspension(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    suspension_signal = info->si_code == SI_USER ? SIGSTOP : number;
    wake();
}

void signals_on_suspension(void (*handler)(void *context, bool stops), void *context)
{
    struct sigaction action;
    sigaction(SIGTSTP, NULL, &action);
    if (action.sa_handler == SIG_IGN)
        return;
    suspension_handler = handler;
    suspension_context = context;
    action = (struct sigaction){.sa_flags = SA_SIGINFO};
    action.sa_sigaction = on_suspension;
    if (handler)
        sigaction(SIGTSTP, &action, NULL);
    else
        signal(SIGTSTP, SIG_DFL);
}

void signals_suspend_if_asked(void)
{
    int number = suspension_signal;
    if (!number || !suspension_handler)
        return;
    double since = clock_now();
    suspension_handler(suspension_context, true);
    signal(SIGTSTP, SIG_DFL);
    suspension_signal = 0;
    raise(number);
    signals_on_suspension(suspension_handler, suspension_context);
    suspension_handler(suspension_context, false);
    clock_pause_since(since);
}

bool signals_catch(struct error *err)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    if (wake_pipe[0] >= 0)
        return true;
    if (pipe2(wake_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
        return FAIL_ERRNO(err, "cannot create a pipe");

    sigset_t unblocked;
    sigemptyset(&unblocked);
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        struct sigaction action = {0};
        sigaction(caught[i], NULL, &action);
        if (caught[i] == SIGHUP && action.sa_handler == SIG_IGN)
            continue; /* under nohup */
        /* A request to stop must interrupt a blocked write. */
        action = (struct sigaction){.sa_flags = caught[i] == SIGCHLD ? SA_RESTART : 0};
        action.sa_handler = on_signal;
        sigaction(caught[i], &action, NULL);
        sigaddset(&unblocked, caught[i]);
    }
    sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return true;
}

int signals_descriptor(void)
{
    return wake_pipe[0];
}

void signals_drain(void)
{
    char bytes[256];
    while (read(wake_pipe[0], bytes, sizeof bytes) == (ssize_t)sizeof bytes)
        continue;
}

int signals_stop_requested(void)
{
    return stop_signal;
}

static const char *const names[] = {
    [SIGHUP] = "HUP",   [SIGINT] = "INT",   [SIGQUIT] = "QUIT", [SIGILL] = "ILL",
    [SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",   [SIGFPE] = "FPE",
    [SIGKILL] = "KILL", [SIGSEGV] = "SEGV", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM",
    [SIGTERM] = "TERM", [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ", [SIGSYS] = "SYS",
    [SIGUSR1] = "USR1", [SIGUSR2] = "USR2",
};

int signals_number(const char *name)
{
    for (size_t number = 1; number < COUNT_OF(names); number++)
        if (names[number] && str_equal(str_after(name, "SIG"), names[number]))
            return (int)number;
    return 0;
}

char *signals_describe(struct arena *arena, int number)
{
    if (number > 0 && (size_t)number < COUNT_OF(names) && names[number])
        return str_format(arena, "SIG%s (%s)", names[number], strsignal(number));
    return str_format(arena, "signal %d", number);
}
