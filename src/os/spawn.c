#include "os/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "os/env.h"
#include "os/fs.h"

static char *const *terminated(struct arena *arena, const str_list *list)
{
    char **array = ARENA_ARRAY(arena, char *, list->count + 1);
    if (list->count > 0)
        memcpy(array, list->items, list->count * sizeof *array);
    return array;
}

static void connect_streams(posix_spawn_file_actions_t *actions, const struct launch *launch,
                            int output_fd)
{
    if (!launch->inherit_stdin || isatty(STDIN_FILENO))
        posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(actions, output_fd, STDOUT_FILENO);
    if (launch->discard_stderr)
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    else
        posix_spawn_file_actions_adddup2(actions, output_fd, STDERR_FILENO);
}

static void isolate(posix_spawnattr_t *attributes, bool has_own_group)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, (has_own_group ? POSIX_SPAWN_SETPGROUP : 0) |
                                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

bool spawn(const struct launch *launch, int output_fd, const char *extra_variable, pid_t *pid,
           struct error *err)
{
    if (!fs_is_directory(launch->directory))
        return FAIL(err, "the working directory %s does not exist", launch->directory);

    struct arena scratch = {0};
    str_list env = env_copy(&scratch, &launch->env);
    if (extra_variable)
        env_assign(&scratch, &env, extra_variable);

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (output_fd != SPAWN_INTERACTIVE)
        connect_streams(&actions, launch, output_fd);
    posix_spawn_file_actions_addchdir_np(&actions, launch->directory);
    isolate(&attributes, output_fd != SPAWN_INTERACTIVE);

    int failure = posix_spawn(pid, launch->path, &actions, &attributes,
                              terminated(&scratch, &launch->argv), terminated(&scratch, &env));
    if (failure == ENOEXEC) {
        /* Shells and ctest both run a script that has no "#!" line. */
        str_list argv = {0};
        VEC_PUSH(&scratch, &argv, "/bin/sh");
        str_list_append(&scratch, &argv, &launch->argv);
        argv.items[1] = launch->path;
        failure = posix_spawn(pid, "/bin/sh", &actions, &attributes, terminated(&scratch, &argv),
                              terminated(&scratch, &env));
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&scratch);
    return failure == 0 || FAIL(err, "cannot start %s: %s", launch->path, strerror(failure));
}
