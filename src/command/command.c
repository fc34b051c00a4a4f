#include "command/command.h"

#include "base/path.h"
#include "command/call.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/tool.h"
#include "os/writer.h"

static const double EXPANSION_TIME_LIMIT = 600;

struct recogniser {
    struct arena *arena;
    const struct run_spec *run;
    const struct command_context *context;
    str_list env;
    str_list shell; /* its path and options */
};

static str_list base_environment(struct arena *arena, const struct run_spec *run,
                                 const char *directory)
{
    str_list env = env_inherited(arena);
    if (run->uses_shell) {
        env_set(arena, &env, "PATH",
                str_concat(arena, directory, ":", str_or(env_own("PATH"), "/usr/bin:/bin")));
        env_set(arena, &env, "PWD", directory);
    }
    return env;
}

static const char *find_program(const struct recogniser *self, const char *name,
                                const str_list *env)
{
    return fs_find_program(self->arena, name, env_get(env, "PATH"), self->context->directory);
}

static bool launch_shell(const struct recogniser *self, const char *script, struct launch *out,
                         struct error *err)
{
    struct arena *arena = self->arena;
    const char *shell = self->shell.items[0];
    *out = (struct launch){.path = str_or(find_program(self, shell, &self->env), shell),
                           .argv = env_copy(arena, &self->shell),
                           .env = self->env,
                           .directory = self->context->directory};
    if (strlen(script) <= ENV_STRING_LIMIT) {
        VEC_PUSH(arena, &out->argv, "-c");
        VEC_PUSH(arena, &out->argv, script);
        return true;
    }
    const char *path = str_format(arena, "%s.sh", self->context->scratch);
    VEC_PUSH(arena, &out->argv, path);
    return writer_write_file(path, script, err);
}

/* Only the shell knows what its variables and globs give, so it is asked. As in a real call, the
 * arguments are expanded before the assignments are made. */
static bool expand_words(const struct recogniser *self, const struct shell_command *parsed,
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
    if (!launch_shell(self, script.data, &launch, &ignored))
        return false;
    launch.discard_stderr = true;
    if (!tool_run(self->context->supervisor, &launch, EXPANSION_TIME_LIMIT, &output, &ignored))
        return false;
    *words = (str_list){0};
    for (size_t offset = 0; offset < output.length; offset += strlen(output.data + offset) + 1)
        VEC_PUSH(arena, words, output.data + offset);
    return true;
}

static void classify(const struct recogniser *self, const str_list *words, struct command *out)
{
    struct arena *arena = self->arena;
    struct call call = call_parse(arena, words);
    *out = (struct command){.kind = COMMAND_PLAIN, .name = self->run->name};
    out->launch.env = call_environment(arena, &call, &self->env);
    out->launch.directory = self->context->directory;
    for (size_t i = call.program; i < words->count; i++)
        VEC_PUSH(arena, &out->launch.argv, words->items[i]);
    if (call.program == words->count)
        return;
    const char *word = words->items[call.program];
    if (self->run->uses_shell && shell_is_builtin(word))
        return;
    out->name = *path_base(word) ? path_base(word) : out->name;
    out->launch.path = find_program(self, word, &out->launch.env);
    if (!out->launch.path) {
        out->missing = word;
    } else if (ctest_is_program(word)) {
        out->ctest = ctest_command_read(arena, &out->launch);
        out->kind = out->ctest.runs_no_tests ? COMMAND_PLAIN : COMMAND_CTEST;
        out->calls_test_tool = true;
    } else if (self->run->has_no_framework ||
               (out->no_framework = rules_find_no_framework(self->context->rules, NULL, word))) {
        return;
    } else if ((out->framework = framework_of(out->launch.path))) {
        out->request = out->framework->read_request(arena, &out->launch);
        out->kind = out->request.runs_no_tests ? COMMAND_PLAIN : COMMAND_PROGRAM;
        out->calls_test_tool = true;
    }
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

static void keep_source(const struct recogniser *self, const struct shell_command *parsed,
                        struct command *out)
{
    struct arena *arena = self->arena;
    str_list words = call_words(arena, parsed);
    out->source_program = call_parse(arena, &words).program;
    VEC_EACH (word, &parsed->words)
        VEC_PUSH(arena, &out->source, word->source);
    const char *inside =
        out->launch.path ? path_inside(out->launch.path, self->context->directory) : "/";
    if (*inside != '/' && out->source_program < words.count &&
        !parsed->words.items[out->source_program].expands)
        out->source.items[out->source_program] =
            shell_quote(arena, str_concat(arena, "./", inside, ""));
}

/* A command that stays plain must not have had its substitutions run twice. */
static bool should_expand(struct arena *arena, const struct shell_command *parsed,
                          const struct command *unexpanded)
{
    bool expands = false;
    bool substitutes = false;
    VEC_EACH (word, &parsed->words) {
        expands |= word->expands;
        substitutes |= word->substitutes;
    }
    return expands && (unexpanded->kind != COMMAND_PLAIN ||
                       (program_is_unexpanded(arena, parsed) && !substitutes));
}

static bool speaks_posix(const char *shell)
{
    static const char *const shells[] = {"sh", "bash", "dash", "ash", "ksh", "zsh"};
    return str_find(shells, COUNT_OF(shells), path_base(shell)) < COUNT_OF(shells);
}

bool command_recognise(struct arena *arena, const struct run_spec *run,
                       const struct command_context *context, struct command *out,
                       struct error *err)
{
    const struct recogniser self = {arena, run, context,
                                    base_environment(arena, run, context->directory),
                                    str_split(arena, run->shell, WHITE_SPACE)};
    struct shell_command parsed = shell_parse(arena, run->command);
    *out = (struct command){.kind = COMMAND_PLAIN, .name = run->name};
    if (parsed.shape == SHELL_BLANK) {
        out->kind = COMMAND_BLANK;
        return true;
    }
    if (parsed.shape == SHELL_SIMPLE && speaks_posix(self.shell.items[0])) {
        str_list words = run->uses_shell ? call_words(arena, &parsed) : run->words;
        classify(&self, &words, out);
        if (should_expand(arena, &parsed, out)) {
            out->kind = COMMAND_PLAIN;
            if (expand_words(&self, &parsed, &words))
                classify(&self, &words, out);
        } else if (program_is_unexpanded(arena, &parsed)) {
            *out = (struct command){.kind = COMMAND_PLAIN, .name = run->name};
        }
        keep_source(&self, &parsed, out);
    }
    return out->kind != COMMAND_PLAIN || !run->uses_shell ||
           launch_shell(&self, run->command, &out->launch, err);
}

const char *command_describe_missing(struct arena *arena, const struct run_spec *run,
                                     const struct command *command)
{
    const char *name = command->missing;
    bool has_path = strchr(name, '/');
    if (!run->uses_shell && !has_path)
        return str_format(arena, "the program %s was not found on PATH", name);
    return str_format(arena, "the program %s was not found, or is not executable, in %s%s", name,
                      command->launch.directory, has_path ? "" : " or on PATH");
}
