#include "command/portable.h"

#include "command/call.h"
#include "command/cmd_script.h"
#include "command/expansion.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/quoting.h"
#include "os/system_shell.h"

static bool change_directory(struct arena *arena, struct shell_word word, struct portable *out,
                             struct error *err)
{
    str_list names;
    if (!expansion_of_words(arena, &(shell_word_list){&word, 1, 1}, &out->env, out->directory,
                            &names, err))
        return false;
    if (names.count != 1)
        return FAIL(err, "cd %.100s names %zu directories", word.source, names.count);
    env_set(arena, &out->env, "OLDPWD", out->directory);
    out->directory = fs_absolute(arena, path_join(arena, out->directory, names.items[0]));
    env_set(arena, &out->env, "PWD", out->directory);
    return true;
}

/* A POSIX shell's builtins go the same way as cmd's, to be refused with a reason. */
static bool calls_builtin(struct arena *arena, const char *name, const struct portable *command)
{
    return (cmd_script_has_builtin(name) || shell_is_builtin(name)) &&
           !fs_find_program(arena, name, env_get(&command->env, "PATH"), command->directory);
}

bool portable_read(struct arena *arena, const char *text, const str_list *env,
                   const char *directory, struct portable *out, struct error *err)
{
    const struct shell_command parsed = shell_parse(arena, text);
    *out = (struct portable){.directory = directory, .env = env_copy(arena, env)};
    env_set(arena, &out->env, "PWD", directory);
    if (parsed.shape == SHELL_BLANK)
        return true;
    if (parsed.shape == SHELL_SIMPLE && !calls_builtin(arena, parsed.words.items[0].value, out))
        return (!parsed.directory.source || change_directory(arena, parsed.directory, out, err)) &&
               expansion_of_words(arena, &parsed.words, &out->env, out->directory, &out->words,
                                  err);
    out->script = cmd_script_from(arena, text, env, directory, err);
    return out->script;
}

static bool read_option(struct arena *arena, const char *text, const struct launch *launch,
                        struct portable *out, struct error *err)
{
    /* cmd looks for operators only after it has put a variable's value in. */
    return portable_read(arena, text, &launch->env, launch->directory, out, err) &&
           (!strstr(str_upper(arena, str_or(out->script, "")), "%RTEST_CASE") ||
            FAIL(err, "cmd would take a case's name in %%RTEST_CASE%% for part of the command; "
                      "make it one call of a program, with \"$RTEST_CASE\""));
}

bool portable_check(struct arena *arena, const char *text, struct error *err)
{
    const struct launch own = {.env = env_inherited(arena),
                               .directory = fs_working_directory(arena)};
    return shell_is_posix(SYSTEM_SHELL) ||
           read_option(arena, text, &own, &(struct portable){0}, err);
}

bool portable_launch(struct arena *arena, const char *text, struct launch *launch,
                     struct error *err)
{
    struct portable command;
    launch->path = system_shell_path(arena);
    launch->argv = (str_list){0};
    if (shell_is_posix(SYSTEM_SHELL)) {
        VEC_PUSH(arena, &launch->argv, SYSTEM_SHELL);
        VEC_PUSH(arena, &launch->argv, "-c");
        VEC_PUSH(arena, &launch->argv, text);
        return true;
    }
    if (!read_option(arena, text, launch, &command, err))
        return false;
    if (command.script) {
        launch->argv = quoting_call_cmd(arena, command.script);
        return true;
    }
    const struct call call = call_parse(arena, &command.words);
    if (call.program >= command.words.count)
        return FAIL(err, "the command names no program");
    launch->env = call_environment(arena, &call, &command.env);
    launch->directory = command.directory;
    for (size_t i = call.program; i < command.words.count; i++)
        VEC_PUSH(arena, &launch->argv, command.words.items[i]);
    const char *name = command.words.items[call.program];
    launch->path = fs_find_program(arena, name, env_get(&launch->env, "PATH"), launch->directory);
    return launch->path || FAIL(err, "the program %s was not found", name);
}
