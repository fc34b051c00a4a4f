#include "command/launcher.h"

#include "command/cmake_script.h"
#include "format/shell.h"
#include "framework/rank_labels.h"
#include "framework/ranks.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/instrumentation.h"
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

static bool prepend_env(struct arena *arena, str_list *words, const str_list *changes,
                        struct error *err)
{
    struct launch env;
    if (!tool_find(arena, (const char *const[]){"env", NULL}, &env, err))
        return false;
    str_list front = {0};
    VEC_PUSH(arena, &front, env.path);
    VEC_EACH (change, changes)
        if (!strchr(*change, '='))
            VEC_PUSH(arena, &front, str_concat(arena, "-u", *change, ""));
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
    const char *shell[] = {SHELL_PATH, "-c", script.data, "sh"};
    *words = kept;
    prepend(arena, words, &(str_list){shell, COUNT_OF(shell), COUNT_OF(shell)});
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
    for (size_t i = launchers->stack.count; i-- > 0;) {
        const struct launcher *launcher = &launchers->stack.items[i];
        if (launcher->kind == LAUNCHER_RANKS && wrapping->report)
            give_each_rank_a_report(arena, &words, &changes, wrapping->report);
        if (overrides_any(launcher, &changes) && !prepend_env(arena, &words, &changes, err))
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
    launch->directory = launchers->outer.directory;
    launch->env = env_copy(arena, &launchers->outer.env);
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
        SHELL_PATH, "-c",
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
