#include "command/command.h"

#include "command/call.h"
#include "command/portable.h"
#include "command/rtest_call.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/quoting.h"
#include "os/room.h"
#include "os/system_shell.h"
#include "os/tool.h"
#include "os/writer.h"

static const double EXPANSION_TIME_LIMIT = 600;

struct reader {
    struct arena *arena;
    struct recogniser *recogniser;
    const struct run_spec *run;
    const char *test_directory;
    const char *directory; /* after the command's own `cd` */
    str_list env;
    str_list shell; /* its path and options */
};

static bool is_portable(const struct run_spec *run)
{
    return run->uses_shell && !run->shell && !shell_is_posix(SYSTEM_SHELL);
}

static str_list base_environment(struct arena *arena, const struct run_spec *run,
                                 const char *directory)
{
    str_list env = env_inherited(arena);
    if (run->uses_shell) {
        /* A command starts in that directory, so "." can stand for a name that PATH would split. */
        const char *entry = strstr(directory, PATH_LIST_SEPARATOR) ? "." : directory;
        env_set(arena, &env, "PATH",
                str_concat(arena, entry, PATH_LIST_SEPARATOR,
                           str_or(env_own("PATH"), "/usr/bin:/bin")));
        env_set(arena, &env, "PWD", directory);
    }
    return env;
}

static const char *find_program(const struct reader *self, const char *name, const str_list *env)
{
    return fs_find_program(self->arena, name, env_get(env, "PATH"), self->directory);
}

/* A testset may say "/bin/bash", which Windows has elsewhere. No other missing shell is replaced,
 * since one of the same name may be another version. */
static const char *find_shell(const struct reader *self)
{
    const char *shell = self->shell.items[0];
    if (str_equal(shell, SYSTEM_SHELL))
        return system_shell_path(self->arena);
    const char *path = find_program(self, shell, &self->env);
    bool is_foreign = *shell == '/' && !shell_is_posix(SYSTEM_SHELL);
    return path || !is_foreign ? path : find_program(self, path_base(shell), &self->env);
}

static bool launch_shell(const struct reader *self, const char *script, struct launch *out,
                         struct error *err)
{
    struct arena *arena = self->arena;
    const char *shell = self->shell.items[0];
    *out = (struct launch){.path = str_or(find_shell(self), shell),
                           .argv = env_copy(arena, &self->shell),
                           .env = self->env,
                           .directory = self->directory};
    if (quoting_is_cmd(shell)) {
        out->argv = quoting_call_cmd(arena, script);
        return true;
    }
    /* A POSIX shell for Windows splits its command line by rules of its own, and drops backslashes.
     * Without a place for files, the command is only being looked at. */
    bool is_ported = shell_is_posix(shell) && !shell_is_posix(SYSTEM_SHELL);
    if ((!is_ported && room_holds(&(struct room){0}, script)) ||
        !self->recogniser->prober.scratch) {
        VEC_PUSH(arena, &out->argv, "-c");
        VEC_PUSH(arena, &out->argv, script);
        return true;
    }
    const char *path = str_format(arena, "%s.sh", self->recogniser->prober.scratch);
    VEC_PUSH(arena, &out->argv, path);
    return writer_write_file(path, script, err);
}

/* Only the shell knows what its variables and globs give, so it is asked. As in a real call, the
 * arguments are expanded before the assignments are made. */
static bool expand_words(const struct reader *self, const struct shell_command *parsed,
                         str_list *words)
{
    struct arena *arena = self->arena;
    struct buffer script = buffer_new(arena);
    struct buffer assignments = buffer_new(arena);
    size_t at = 0;
    for (; at < parsed->words.count && shell_is_assignment(parsed->words.items[at].source); at++) {
        const char *source = parsed->words.items[at].source;
        const char *name = str_slice(arena, source, strcspn(source, "="));
        buffer_printf(&assignments, "%s\nprintf '%%s\\0' \"%s=$%s\"\n", source, name, name);
    }
    buffer_add(&script, "set --");
    for (; at < parsed->words.count; at++)
        buffer_printf(&script, " %s", parsed->words.items[at].source);
    buffer_printf(&script, "\n%sprintf '%%s\\0' \"$@\"\n", assignments.data);

    struct launch launch;
    struct buffer output = buffer_new(arena);
    struct error ignored; /* the command then goes to the shell, which reports it */
    if (!self->recogniser->prober.supervisor || !launch_shell(self, script.data, &launch, &ignored))
        return false;
    launch.discard_stderr = true;
    if (!tool_run(self->recogniser->prober.supervisor, &launch, EXPANSION_TIME_LIMIT, &output,
                  &ignored))
        return false;
    *words = (str_list){0};
    for (size_t offset = 0; offset < output.length; offset += strlen(output.data + offset) + 1)
        VEC_PUSH(arena, words, output.data + offset);
    return true;
}

/* The others would start ctest elsewhere or several times, or check ctest and not its tests. */
static bool can_launch_ctest(const struct launchers *launchers)
{
    return !launchers_have(launchers, LAUNCHER_RANKS) &&
           !launchers_have(launchers, LAUNCHER_CHECKER) &&
           !launchers_have(launchers, LAUNCHER_SCRIPT);
}

/* Where the case of letters makes no difference, the file's own counts. */
static const char *name_of(struct arena *arena, const char *word, const char *path)
{
    return path_program_name(arena, path && path_is_program(word, path) ? path : word);
}

static void take_recognition(const struct reader *self, struct recognition found,
                             struct command *out)
{
    struct arena *arena = self->arena;
    const char *word = found.launch.argv.items[0];
    out->has_own_launcher = found.launchers.stack.count > 0;
    out->is_checked = launchers_have(&found.launchers, LAUNCHER_CHECKER);
    out->is_other_script = found.is_other_script;
    out->no_framework = found.no_framework;
    if (ctest_is_program(word)) {
        out->no_framework = NULL;
        out->ctest = ctest_command_read(arena, &found.launch);
        out->calls_test_tool = can_launch_ctest(&found.launchers);
        out->kind =
            out->calls_test_tool && !out->ctest.runs_no_tests ? COMMAND_CTEST : COMMAND_PLAIN;
    } else if (found.framework) {
        out->framework = found.framework;
        out->is_declared = found.is_declared;
        out->request = found.framework->read_request(arena, &found.launch);
        out->calls_test_tool = true;
        out->kind = out->request.runs_no_tests ? COMMAND_PLAIN : COMMAND_PROGRAM;
    } else if (!found.no_framework && !self->run->has_no_framework) {
        out->calls_test_tool = rtest_call_options(&found.launch) > 0;
    }
    bool takes_launcher = self->run->launcher.count > 0 && !ctest_is_program(word);
    if (takes_launcher)
        recognise_add_launcher(self->recogniser, &found);
    out->channels = side_channels_of(arena, &found.launch, &found.launchers);
    if (out->kind == COMMAND_PLAIN && !takes_launcher)
        return;
    const struct framework *called = out->framework ? framework_of_call(&found.launch.argv) : NULL;
    out->name = called ? called->name : name_of(arena, word, found.launch.path);
    out->launch = found.launch;
    out->launchers = found.launchers;
    out->is_checked = launchers_have(&found.launchers, LAUNCHER_CHECKER);
}

static void classify(const struct reader *self, const str_list *words, struct command *out)
{
    struct arena *arena = self->arena;
    struct call call = call_parse(arena, words);
    *out = (struct command){.kind = COMMAND_PLAIN, .name = self->run->name};
    out->launch.env = call_environment(arena, &call, &self->env);
    out->launch.directory = self->directory;
    for (size_t i = call.program; i < words->count; i++)
        VEC_PUSH(arena, &out->launch.argv, words->items[i]);
    if (call.program == words->count)
        return;

    const char *word = words->items[call.program];
    if (self->run->uses_shell && !is_portable(self->run) && shell_is_builtin(word))
        return;
    out->launch.path = find_program(self, word, &out->launch.env);
    out->name = *path_base(word) ? name_of(arena, word, out->launch.path) : out->name;
    if (out->launch.path)
        take_recognition(self, recognise(self->recogniser, &out->launch, NULL), out);
    else
        out->missing = word;
}

static bool needs_shell(const struct reader *self, const struct command *command)
{
    return self->run->uses_shell && command->kind == COMMAND_PLAIN &&
           command->launchers.stack.count == 0;
}

/* Only the shell knows what a program's name expands to. */
static bool program_is_unexpanded(struct arena *arena, const struct shell_command *parsed)
{
    str_list words = call_words(arena, parsed);
    size_t program = call_parse(arena, &words).program;
    for (size_t i = 0; i < parsed->words.count && i <= program; i++) {
        const struct shell_word *word = &parsed->words.items[i];
        if (word->expands && (i == program || str_starts(word->value, "PATH=")))
            return true;
    }
    return false;
}

/* The test directory is on PATH only under rtest. */
static void spell_path(const struct reader *self, const struct shell_word *word,
                       const str_list *env, const char **source)
{
    const char *path = word->expands ? NULL : find_program(self, word->value, env);
    if (!path || !path_is_inside(path, self->test_directory) || *word->value == '.')
        return;
    const char *inside = path_inside(path, self->directory);
    *source =
        shell_quote(self->arena, inside == path ? path : str_concat(self->arena, "./", inside, ""));
}

static void keep_source(const struct reader *self, const struct shell_command *parsed,
                        struct command *out)
{
    struct arena *arena = self->arena;
    str_list words = call_words(arena, parsed);
    size_t start = call_parse(arena, &words).program;
    size_t program = start;
    const char *word = out->launch.argv.count > 0 ? out->launch.argv.items[0] : NULL;
    while (out->has_own_launcher && program < words.count &&
           !str_equal(words.items[program], word) &&
           !str_equal(find_program(self, words.items[program], &out->launch.env), word))
        program++;
    for (size_t i = 0; i < words.count; i++) {
        if (i == program && out->kind != COMMAND_CTEST)
            VEC_EACH (declared, &self->run->launcher)
                VEC_PUSH(arena, &out->source, shell_quote(arena, *declared));
        out->source_program = i <= program ? out->source.count : out->source_program;
        VEC_PUSH(arena, &out->source, parsed->words.items[i].source);
        if (i == start || i == program)
            spell_path(self, &parsed->words.items[i], &out->launch.env, VEC_LAST(&out->source));
    }
    out->source_program = program < words.count ? out->source_program : out->source.count;
}

static void read_simple_call(const struct reader *self, const struct shell_command *parsed,
                             struct command *out)
{
    struct arena *arena = self->arena;
    str_list words = self->run->uses_shell ? call_words(arena, parsed) : self->run->words;
    bool expands = false;
    bool substitutes = false;
    VEC_EACH (word, &parsed->words) {
        expands |= word->expands;
        substitutes |= word->substitutes;
    }
    /* A command that goes to the shell must not have had its substitutions run twice. */
    if (!expands || substitutes)
        classify(self, &words, out);
    if (expands && (!substitutes || !needs_shell(self, out))) {
        *out = (struct command){.kind = COMMAND_PLAIN, .name = self->run->name};
        if (expand_words(self, parsed, &words))
            classify(self, &words, out);
    } else if (program_is_unexpanded(arena, parsed)) {
        *out = (struct command){.kind = COMMAND_PLAIN, .name = self->run->name};
    }
    keep_source(self, parsed, out);
}

/* Fails where the shell's `cd` would. */
static bool change_directory(struct reader *self, struct shell_word directory)
{
    struct arena *arena = self->arena;
    str_list names = {&directory.value, 1, 1};
    if (directory.expands &&
        !expand_words(self, &(struct shell_command){.words = {&directory, 1, 1}}, &names))
        return false;
    self->env = env_copy(arena, &self->env);
    env_set(arena, &self->env, "OLDPWD", self->directory);
    self->directory = fs_absolute(
        arena, path_join(arena, self->directory, names.count == 1 ? names.items[0] : ""));
    env_set(arena, &self->env, "PWD", self->directory);
    return names.count == 1 && fs_is_directory(self->directory);
}

static bool recognise_portable(struct reader self, const struct shell_command *parsed,
                               struct command *out, struct error *err)
{
    const struct run_spec *run = self.run;
    struct portable command;
    if (!portable_read(self.arena, run->command, &self.env, self.directory, &command, err))
        return FAIL_CONTEXT(err, "%s:%d", run->file, run_spec_line_of(run, ""));
    self.env = command.env;
    self.directory = command.directory;
    if (command.script)
        return launch_shell(&self, command.script, &out->launch, err);
    classify(&self, &command.words, out);
    keep_source(&self, parsed, out);
    return true;
}

bool command_recognise(struct recogniser *recogniser, const char *directory, struct command *out,
                       struct error *err)
{
    struct arena *arena = recogniser->arena;
    const struct run_spec *run = recogniser->run;
    const struct reader self = {arena,
                                recogniser,
                                run,
                                directory,
                                directory,
                                base_environment(arena, run, directory),
                                str_split(arena, str_or(run->shell, SYSTEM_SHELL), WHITE_SPACE)};
    struct reader inside = self;
    struct shell_command parsed = shell_parse(arena, run->command);
    *out = (struct command){.kind = COMMAND_PLAIN, .name = run->name};
    if (parsed.shape == SHELL_BLANK) {
        out->kind = COMMAND_BLANK;
        return true;
    }
    if (is_portable(run))
        return recognise_portable(self, &parsed, out, err);
    if (parsed.shape == SHELL_SIMPLE && (!run->uses_shell || shell_is_posix(self.shell.items[0])) &&
        (!parsed.directory.source || change_directory(&inside, parsed.directory)))
        read_simple_call(&inside, &parsed, out);
    if (!needs_shell(&self, out))
        return true;
    if (parsed.directory.source || parsed.joins_streams)
        *out = (struct command){COMMAND_PLAIN,
                                run->name,
                                .calls_test_tool = out->calls_test_tool,
                                .is_checked = out->is_checked,
                                .channels = out->channels,
                                .is_other_script = out->is_other_script,
                                .no_framework = out->no_framework};
    return launch_shell(&self, run->command, &out->launch, err);
}

const char *command_find_fault(struct arena *arena, const struct run_spec *run,
                               const char *directory)
{
    directory = str_or(directory, fs_working_directory(arena));
    const str_list env = base_environment(arena, run, directory);
    struct portable command;
    struct error err;
    return is_portable(run) && !portable_read(arena, run->command, &env, directory, &command, &err)
               ? str_copy(arena, err.message)
               : NULL;
}

bool command_substitutes(struct arena *arena, const struct run_spec *run)
{
    const struct shell_command parsed = shell_parse(arena, run->command);
    bool substitutes = parsed.directory.substitutes;
    VEC_EACH (word, &parsed.words)
        substitutes |= word->substitutes;
    return substitutes;
}

const char *command_describe_missing(struct arena *arena, const struct run_spec *run,
                                     const struct command *command)
{
    const char *name = command->missing;
    bool has_path = path_has_folder(name);
    if (!run->uses_shell && !has_path)
        return str_format(arena, "the program %s was not found on PATH", name);
    return str_format(arena, "the program %s was not found, or is not executable, in %s%s", name,
                      command->launch.directory, has_path ? "" : " or on PATH");
}
