#include "command/reproduce.h"

#include "format/filter.h"
#include "format/shell.h"
#include "os/env.h"
#include "os/system_shell.h"

enum {
    LONGEST = 1000
};

static bool narrows(const struct reproduction *self)
{
    return self->choice.only || self->choice.several;
}

static const char *assignment(struct arena *arena, const char *name, const char *value)
{
    return str_concat(arena, name, "=", shell_quote(arena, value));
}

static const char *join(struct arena *arena, const struct reproduction *self, const char *directory,
                        const str_list *call)
{
    const str_list inherited = env_inherited(arena);
    const str_list names = frameworks_narrowing_variables(arena, &inherited);
    str_list words = {0};
    for (size_t i = 0; i < names.count && !narrows(self); i++)
        VEC_PUSH(arena, &words,
                 assignment(arena, names.items[i], env_get(&inherited, names.items[i])));
    if (self->judge)
        VEC_PUSH(arena, &words, self->judge);
    if (self->judge && shell_is_assignment(call->items[0]))
        VEC_PUSH(arena, &words, "env");
    str_list_append(arena, &words, call);
    return checkout_command(arena, self->checkout, directory, str_join(arena, &words, " "));
}

static const char *directory_of(const struct command *command)
{
    return command->launchers.stack.count > 0 ? command->launchers.outer.directory
                                              : command->launch.directory;
}

static const char *whole_run(struct arena *arena, const struct reproduction *self)
{
    const struct run_spec *run = self->run;
    const char *shell = str_or(run->shell, SYSTEM_SHELL);
    str_list words = self->command->source;
    if (strlen(run->command) > LONGEST)
        return NULL;
    if (words.count == 0 || !str_equal(shell, SYSTEM_SHELL)) {
        words = (str_list){0};
        VEC_PUSH(arena, &words,
                 str_format(arena, "PATH=\"$PWD:$PATH\" %s -c %s", shell,
                            shell_quote(arena, run->command)));
    }
    return join(arena, self, directory_of(self->command), &words);
}

/* Whether the text sets a variable that would interfere with the chosen cases. */
static bool sets_selection(struct arena *arena, const struct reproduction *self, const char *text)
{
    const struct framework *framework = self->program->framework;
    if (!narrows(self))
        return false;
    bool sets = framework->filter_variable &&
                strstr(text, str_concat(arena, framework->filter_variable, "=", ""));
    for (const char *const *name = framework->shard_variables; name && *name; name++)
        sets |= strstr(text, str_concat(arena, *name, "=", "")) != NULL;
    return sets;
}

/* The command's words before its program. */
static str_list front_of(struct arena *arena, const struct reproduction *self)
{
    str_list words = {0};
    for (size_t i = 0; i < self->command->source_program; i++)
        if (!sets_selection(arena, self, self->command->source.items[i]))
            VEC_PUSH(arena, &words, self->command->source.items[i]);
    return words;
}

/* A value that extends the variable's earlier one refers to that, and does not spell it out. */
static const char *spell_change(struct arena *arena, const char *change, const str_list *before)
{
    const char *name = str_slice(arena, change, strcspn(change, "="));
    const char *value = change + strlen(name) + 1;
    const char *old = env_get(before, name);
    const char *at = str_is_empty(old) || !env_own(name) ? NULL : strstr(value, old);
    if (!at)
        return assignment(arena, name, value);
    const char *rest = at + strlen(old);
    return str_format(arena, "%s=%s\"$%s\"%s", name,
                      at > value ? shell_quote(arena, str_slice(arena, value, (size_t)(at - value)))
                                 : "",
                      name, *rest ? shell_quote(arena, rest) : "");
}

static void add_environment(struct arena *arena, const struct reproduction *self, str_list *words,
                            const str_list *before, const str_list *after)
{
    const str_list changes = env_changes(arena, before, after);
    str_list settings = {0};
    VEC_EACH (change, &changes)
        if (!strchr(*change, '='))
            VEC_PUSH(arena, &settings, shell_quote(arena, str_concat(arena, "-u", *change, "")));
    VEC_EACH (change, &changes)
        if (strchr(*change, '=') && !sets_selection(arena, self, *change))
            VEC_PUSH(arena, &settings,
                     shell_is_assignment(*change) ? spell_change(arena, *change, before)
                                                  : shell_quote(arena, *change));
    if (settings.count > 0)
        VEC_PUSH(arena, words, "env");
    str_list_append(arena, words, &settings);
}

/* The value of the framework's filter variable that makes the test run the chosen cases, or NULL.
 */
static const char *filter_through_ctest(struct arena *arena, const struct reproduction *self)
{
    const struct program *program = self->program;
    const char *variable = narrows(self) ? program->framework->filter_variable : NULL;
    if (!variable || program->kind != PROGRAM_TEST ||
        !program_follows_environment(program, self->command))
        return NULL;
    const char *filter = self->choice.only
                             ? filter_pattern_for(arena, self->choice.only->name)
                             : program->framework->filter_for(arena, self->choice.several);
    return env_fits(variable, filter) ? filter : NULL;
}

/* Through ctest, so that the test gets its properties and its fixtures. */
static const char *through_ctest(struct arena *arena, const struct reproduction *self)
{
    const struct command *command = self->command;
    const struct ctest_command *ctest = &command->ctest;
    const struct program *program = self->program;
    const char *name = self->choice.only ? self->choice.only->name : NULL;
    const char *filter = filter_through_ctest(arena, self);
    str_list words = front_of(arena, self);
    if (ctest->preset)
        add_environment(arena, self, &words, &command->written.env, &command->launch.env);
    bool has_launcher = words.count > 0 && command->launchers.stack.count > 0;
    if (filter && has_launcher)
        VEC_PUSH(arena, &words, "env");
    if (filter)
        VEC_PUSH(arena, &words, assignment(arena, program->framework->filter_variable, filter));
    VEC_PUSH(arena, &words, command->source.items[command->source_program]);
    const char *options[][2] = {
        {"--test-dir", ctest->directory == command->launch.directory ? NULL : ctest->directory},
        {"-C", ctest->config},
        {"--resource-spec-file", ctest->resource_spec},
        {"--timeout", ctest->timeout > 0 ? str_format(arena, "%g", ctest->timeout) : NULL},
        {"-R",
         ctest_exact_regex(arena, str_or(program_test_of(program, name), program->test->name))},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i][1])
            VEC_PUSH(arena, &words,
                     str_concat(arena, options[i][0], " ", shell_quote(arena, options[i][1])));
    VEC_PUSH(arena, &words, "--output-on-failure");
    return join(arena, self, directory_of(command), &words);
}

/* ctest cannot put the run's launcher in front of a test, join tests, or pass arguments on. A test
 * that needs more of ctest than a directory and variables is rather repeated whole. */
static bool must_bypass_ctest(struct arena *arena, const struct reproduction *self)
{
    const struct program *program = self->program;
    const struct ctest_test *test = program->test;
    bool is_discovered = program->kind == PROGRAM_DISCOVERED;
    if (test->command.count == 0 || program->fault)
        return false;
    if (self->run->launcher.count > 0 || (is_discovered && self->choice.several))
        return true;
    bool needs_arguments = self->choice.ordering.seed > 0 ||
                           self->choice.ordering.kind == ORDER_SHUFFLED ||
                           (narrows(self) && !is_discovered && !filter_through_ctest(arena, self));
    return needs_arguments && !self->needs_ctest &&
           test->fixtures_required.count + test->resources.count == 0;
}

static const char *without_ctest(struct arena *arena, const struct reproduction *self)
{
    const struct program *program = self->program;
    str_list words = front_of(arena, self);
    add_environment(arena, self, &words, &self->command->launch.env, &program->launch.env);
    size_t in_front = 0;
    VEC_EACH (launcher, &self->command->launchers.stack)
        in_front += launcher_only_wraps(launcher);
    for (size_t i = in_front; i < program->launchers.stack.count; i++) {
        const struct launcher *launcher = &program->launchers.stack.items[i];
        if (launcher->kind != LAUNCHER_SCRIPT && launcher_only_wraps(launcher))
            VEC_PUSH(arena, &words, shell_join(arena, &launcher->words));
    }
    str_list call = {0};
    VEC_EACH (word, &program->launch.argv)
        VEC_PUSH(arena, &call, shell_quote(arena, *word));
    if (program->framework)
        program->framework->narrow_command(arena, &call, &self->choice);
    str_list_append(arena, &words, &call);
    return join(arena, self, program->launch.directory, &words);
}

const char *reproduce_command(struct arena *arena, const struct reproduction *self)
{
    const struct command *command = self->command;
    const struct program *program = self->program;
    if (!program || command->source_program >= command->source.count ||
        (!program->test &&
         (!program->framework || (!narrows(self) && strlen(self->run->command) > LONGEST))))
        return whole_run(arena, self);
    if (program->test)
        return must_bypass_ctest(arena, self) ? without_ctest(arena, self)
                                              : through_ctest(arena, self);
    str_list words = front_of(arena, self);
    str_list call = {command->source.items + command->source_program,
                     command->source.count - command->source_program, 0};
    program->framework->narrow_command(arena, &call, &self->choice);
    str_list_append(arena, &words, &call);
    return join(arena, self, directory_of(command), &words);
}
