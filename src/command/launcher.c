#include "command/launcher.h"

#include "command/cmake_script.h"
#include "ctest/command.h"
#include "format/shell.h"
#include "framework/rank_labels.h"
#include "framework/ranks.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/instrumentation.h"
#include "os/path.h"
#include "os/system_shell.h"
#include "os/tool.h"

#include <string.h>

void launchers_push(struct arena *arena, struct launchers *launchers,
                    const struct launcher *launcher, struct launch *launch)
{
    if (launchers->stack.count == 0)
        launchers->outer = *launch;
    VEC_PUSH(arena, &launchers->stack, *launcher);
    if (launcher->starts_empty || launcher->settings.count > 0)
        launch->env = launcher->starts_empty ? (str_list){0} : env_copy(arena, &launch->env);
    VEC_EACH (setting, &launcher->settings)
        env_assign(arena, &launch->env, *setting);
    launch->directory = str_or(launcher->directory, launch->directory);
    launchers->inner_env = launch->env;
}

bool launcher_only_wraps(const struct launcher *launcher)
{
    return launcher->settings.count == 0 && !launcher->starts_empty && !launcher->directory;
}

bool launchers_have(const struct launchers *launchers, enum launcher_kind kind)
{
    VEC_EACH (launcher, &launchers->stack)
        if (launcher->kind == kind)
            return true;
    return false;
}

bool launchers_pass_environment(const struct launchers *launchers)
{
    VEC_EACH (launcher, &launchers->stack)
        if (launcher->starts_empty)
            return false;
    return true;
}

static bool overrides_any(const struct launcher *launcher, const str_list *changes)
{
    VEC_EACH (change, changes) {
        size_t length = strcspn(*change, "=");
        VEC_EACH (setting, &launcher->settings)
            if (strcspn(*setting, "=") == length && strncmp(*setting, *change, length) == 0)
                return true;
    }
    return launcher->starts_empty && changes->count > 0;
}

static void prepend(struct arena *arena, str_list *words, const str_list *front)
{
    str_list all = env_copy(arena, front);
    str_list_append(arena, &all, words);
    *words = all;
}

/* `cmake -E env` can do this itself, also on a system that has no `env`. */
static bool prepend_env(struct arena *arena, const struct launcher *launcher, str_list *words,
                        const str_list *changes, struct error *err)
{
    const char *first = launcher->words.items[0];
    struct launch env;
    bool has_env = tool_find(arena, (const char *const[]){"env", NULL}, &env, err);
    if (!has_env && !ctest_is_cmake(first))
        return false;
    str_list front = {0};
    VEC_PUSH(arena, &front, has_env ? env.path : first);
    if (!has_env) {
        VEC_PUSH(arena, &front, "-E");
        VEC_PUSH(arena, &front, "env");
    }
    VEC_EACH (change, changes)
        if (!strchr(*change, '='))
            VEC_PUSH(arena, &front, str_concat(arena, has_env ? "-u" : "--unset=", *change, ""));
    VEC_EACH (change, changes)
        if (strchr(*change, '='))
            VEC_PUSH(arena, &front, *change);
    prepend(arena, words, &front);
    return true;
}

/* Only a rank knows its number, so a shell in each one adds that to the report's name. */
static void give_each_rank_a_report(struct arena *arena, str_list *words, const str_list *changes,
                                    const char *report)
{
    struct buffer script = buffer_new(arena);
    str_list kept = {0};
    const char *argument = "";
    buffer_add(&script, ranks_mark_command(arena, report));
    VEC_EACH (change, changes)
        if (str_ends(*change, report))
            buffer_printf(&script, "export %s" RANKS_REPORT_SUFFIX "; ",
                          shell_quote(arena, *change));
    VEC_EACH (word, words) {
        if (str_ends(*word, report) && !shell_is_assignment(*word))
            argument = str_concat(arena, shell_quote(arena, *word), RANKS_REPORT_SUFFIX, "");
        else
            VEC_PUSH(arena, &kept, *word);
    }
    buffer_printf(&script, "exec \"$@\" %s", argument);
    const char *shell[] = {SYSTEM_SHELL, "-c", script.data, "sh"};
    *words = kept;
    prepend(arena, words, &(str_list){shell, COUNT_OF(shell), COUNT_OF(shell)});
}

static const char *find_launcher(struct arena *arena, const struct launchers *launchers,
                                 const struct launcher *launcher)
{
    return fs_find_program(arena, launcher->words.items[0], env_get(&launchers->outer.env, "PATH"),
                           launchers->outer.directory);
}

/* Where the system has no `env`, rtest does its work for the outermost launchers. Sets `outer` to
 * what they leave, and returns their number. */
static size_t stand_in_for_env(struct arena *arena, const struct launchers *launchers,
                               struct launch *outer)
{
    struct launchers done = {0};
    *outer = launchers->outer;
    VEC_EACH (launcher, &launchers->stack) {
        if (!str_equal(launcher->words.items[0], "env") ||
            find_launcher(arena, launchers, launcher))
            break;
        launchers_push(arena, &done, launcher, outer);
    }
    return done.stack.count;
}

struct room launchers_room(const struct launchers *launchers, const struct launch *launch,
                           const struct framework *framework)
{
    struct arena scratch = {0};
    struct room room = {0};
    room_add_program(&room, str_or(launch->path, ""));
    VEC_EACH (launcher, &launchers->stack)
        room_add_program(&room, str_or(find_launcher(&scratch, launchers, launcher), ""));
    VEC_EACH (launcher, &launchers->stack)
        VEC_EACH (word, &launcher->words)
            room_add_word(&room, *word);
    VEC_EACH (word, &launch->argv)
        if (!framework || !framework->filter_flag || !str_starts(*word, framework->filter_flag))
            room_add_word(&room, *word);
    arena_free(&scratch);
    return room;
}

bool launchers_wrap(struct arena *arena, const struct launchers *launchers,
                    const struct wrapping *wrapping, struct launch *launch, struct error *err)
{
    if (wrapping->skips_checkers)
        instrumentation_leave_no_files(arena, &launch->env, wrapping->scratch);
    if (launchers->stack.count == 0)
        return true;
    const str_list changes = env_changes(arena, &launchers->inner_env, &launch->env);
    str_list words = launch->argv;
    struct launch outer;
    size_t first = stand_in_for_env(arena, launchers, &outer);
    for (size_t i = launchers->stack.count; i-- > first;) {
        const struct launcher *launcher = &launchers->stack.items[i];
        if (launcher->kind == LAUNCHER_RANKS && wrapping->report && !shell_is_posix(SYSTEM_SHELL))
            return FAIL(err,
                        "rtest needs a POSIX shell to follow the ranks of %s; put that in the "
                        "command instead",
                        launcher->words.items[0]);
        if (launcher->kind == LAUNCHER_RANKS && wrapping->report)
            give_each_rank_a_report(arena, &words, &changes, wrapping->report);
        if (overrides_any(launcher, &changes) &&
            !prepend_env(arena, launcher, &words, &changes, err))
            return false;
        if (launcher->kind == LAUNCHER_SCRIPT) {
            const char *scratch = str_format(arena, "%s-%zu", wrapping->scratch, i);
            if (!cmake_script_wrap(arena, launcher, scratch, &words, err))
                return false;
        } else if (launcher->kind != LAUNCHER_CHECKER || !wrapping->skips_checkers) {
            if (wrapping->is_part && launcher->option_for_parts)
                prepend(arena, &words,
                        &(str_list){&(const char *){launcher->option_for_parts}, 1, 1});
            prepend(arena, &words, &launcher->words);
        }
    }
    launch->argv = words;
    launch->directory = outer.directory;
    launch->env = env_copy(arena, &outer.env);
    VEC_EACH (change, &changes)
        env_assign(arena, &launch->env, *change);
    if (launchers_have(launchers, LAUNCHER_RANKS))
        rank_labels_ask(arena, &launch->env);
    launch->path =
        fs_find_program(arena, words.items[0], env_get(&launch->env, "PATH"), launch->directory);
    return launch->path || FAIL(err, "the launcher %s was not found", words.items[0]);
}

bool launchers_hold_mpi_directory(struct arena *arena, struct launchers launchers,
                                  struct supervisor *supervisor, const char *scratch,
                                  double time_limit)
{
    const char *words[] = {
        SYSTEM_SHELL, "-c",
        "top=$OMPI_MCA_orte_top_session_dir; [ -z \"$top\" ] || mkdir -p \"$top/rtest\""};
    while (launchers.stack.count > 0 && !VEC_LAST(&launchers.stack)->is_mpirun)
        launchers.stack.count--;
    if (launchers.stack.count == 0)
        return false;
    struct launch launch = {.argv = {words, COUNT_OF(words), 0}, .env = launchers.inner_env};
    struct buffer output = buffer_new(arena);
    struct error ignored; /* the tests themselves will show what is wrong with the launcher */
    if (launchers_wrap(arena, &launchers, &(struct wrapping){scratch, .skips_checkers = true},
                       &launch, &ignored))
        tool_run(supervisor, &launch, time_limit, &output, &ignored);
    return true;
}
