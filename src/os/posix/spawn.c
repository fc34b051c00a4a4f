#include "os/posix/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/env.h"
#include "os/fs.h"
#include "os/posix/tracer.h"

/* Made ready beforehand, since the child borrows rtest's memory and may only make system calls. */
struct child {
    const struct launch *launch;
    int output_fd;
    const struct watch *watch;
    char *const *argv;
    char *const *shell_argv; /* shells and ctest both run a script that has no "#!" line */
    char *const *env;
    pid_t parent;
    volatile bool is_traced;
    volatile int failure; /* the child's errno, if it could not become the program */
};

static char *const *terminated(struct arena *arena, const str_list *list)
{
    char **array = ARENA_ARRAY(arena, char *, list->count + 1);
    if (list->count > 0)
        memcpy(array, list->items, list->count * sizeof *array);
    return array;
}

/* The new descriptor takes the lowest free number. A bare chroot has no /dev. */
static bool connect_to_nothing(int stream, int mode)
{
    close(stream);
    return open("/dev/null", mode) == stream || memfd_create("null", 0) == stream;
}

static bool connect_streams(const struct launch *launch, int output_fd)
{
    bool keeps_stdin = launch->inherit_stdin && !isatty(STDIN_FILENO);
    return (keeps_stdin || connect_to_nothing(STDIN_FILENO, O_RDONLY)) &&
           dup2(output_fd, STDOUT_FILENO) >= 0 &&
           (launch->discard_stderr ? connect_to_nothing(STDERR_FILENO, O_WRONLY)
                                   : dup2(output_fd, STDERR_FILENO) >= 0);
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become_program(struct child *child)
{
    bool is_connected = child->output_fd == SPAWN_INTERACTIVE ||
                        (setpgid(0, 0) == 0 && connect_streams(child->launch, child->output_fd));
    if (is_connected && chdir(child->launch->directory) == 0) {
        /* Under Yama, this admits the debuggers that rtest starts for a test that hangs. */
        prctl(PR_SET_PTRACER, child->parent, 0, 0, 0);
        reset_signals();
        child->is_traced = child->launch->traced && tracer_invite();
        if (child->watch)
            watch_enter(child->watch);
        execve(child->launch->path, child->argv, child->env);
        if (errno == ENOEXEC)
            execve(child->shell_argv[0], child->shell_argv, child->env);
    }
    child->failure = errno;
    _exit(127);
}

/* posix_spawn cannot change the directory before glibc 2.29, and fork costs more as the heap grows.
 * Signals are blocked so that none of rtest's handlers runs in the child. */
static pid_t start(struct child *child)
{
    sigset_t all;
    sigset_t own;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &own);
    pid_t pid = vfork();
    if (pid == 0)
        become_program(child); /* NOLINT(clang-analyzer-unix.Vfork): it ends in execve or _exit */
    if (pid < 0)
        child->failure = errno;
    else if (child->failure)
        waitpid(pid, NULL, 0);
    else if (child->is_traced)
        tracer_begin(pid, child->launch->traced);
    sigprocmask(SIG_SETMASK, &own, NULL);
    return pid;
}

bool spawn(const struct launch *launch, int output_fd, const char *extra_variable,
           const struct watch *watch, pid_t *pid, struct error *err)
{
    if (!fs_is_directory(launch->directory))
        return FAIL(err, "the working directory %s does not exist", launch->directory);

    struct arena scratch = {0};
    str_list env = env_copy(&scratch, &launch->env);
    if (extra_variable)
        env_assign(&scratch, &env, extra_variable);
    str_list shell_argv = {0};
    VEC_PUSH(&scratch, &shell_argv, "/bin/sh");
    str_list_append(&scratch, &shell_argv, &launch->argv);
    shell_argv.items[1] = launch->path;

    struct child child = {.launch = launch,
                          .output_fd = output_fd,
                          .watch = watch,
                          .argv = terminated(&scratch, &launch->argv),
                          .shell_argv = terminated(&scratch, &shell_argv),
                          .env = terminated(&scratch, &env),
                          .parent = getpid()};
    *pid = start(&child);
    arena_free(&scratch);
    return child.failure == 0 ||
           FAIL(err, "cannot start %s: %s", launch->path, strerror(child.failure));
}
