#include "command/reproduce.h"

#include "format/shell.h"

enum {
    LONGEST = 1000
};

static const char *in_directory(struct arena *arena, const struct command *command,
                                const char *text)
{
    const struct launch *launch =
        command->launchers.stack.count > 0 ? &command->launchers.outer : &command->launch;
    return str_format(arena, "(cd %s && %s)", shell_quote(arena, launch->directory), text);
}

const char *reproduce_run(struct arena *arena, const struct run_spec *run,
                          const struct command *command)
{
    if (strlen(run->command) > LONGEST)
        return NULL;
    if (command->source.count > 0 && str_equal(run->shell, SHELL_PATH))
        return in_directory(arena, command, str_join(arena, &command->source, " "));
    return in_directory(arena, command,
                        str_format(arena, "PATH=\"$PWD:$PATH\" %s -c %s", run->shell,
                                   shell_quote(arena, run->command)));
}

/* The first `count` words, without an assignment to the framework's filter variable. */
static str_list source_without_filter(struct arena *arena, const struct command *command,
                                      const char *variable, size_t count)
{
    const char *assignment = variable ? str_concat(arena, variable, "=", "") : NULL;
    str_list words = {0};
    for (size_t i = 0; i < count; i++)
        if (i >= command->source_program || !assignment ||
            !strstr(command->source.items[i], assignment))
            VEC_PUSH(arena, &words, command->source.items[i]);
    return words;
}

static const char *exact_regex(struct arena *arena, const char *name)
{
    struct buffer regex = buffer_new(arena);
    buffer_add_char(&regex, '^');
    for (; *name; name++) {
        buffer_add(&regex, strchr("^$.[]*+?()|\\", *name) ? "\\" : "");
        buffer_add_char(&regex, *name);
    }
    buffer_add_char(&regex, '$');
    return regex.data;
}

/* Through ctest, so that the test gets its environment and its fixtures. */
static str_list through_ctest(struct arena *arena, const struct command *command,
                              const struct program *program, const char *name)
{
    const char *test = str_or(program_test_of(program, name), program->test->name);
    const char *variable = name && program->framework ? program->framework->filter_variable : NULL;
    str_list words = source_without_filter(arena, command, variable, command->source_program);
    if (variable && program->kind == PROGRAM_TEST)
        VEC_PUSH(
            arena, &words,
            str_concat(arena, variable, "=", shell_quote(arena, filter_pattern_for(arena, name))));
    VEC_PUSH(arena, &words, command->source.items[command->source_program]);
    const char *options[][2] = {
        {"--test-dir",
         command->ctest.directory == command->launch.directory ? NULL : command->ctest.directory},
        {"-C", command->ctest.config},
        {"-R", exact_regex(arena, test)},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i][1])
            VEC_PUSH(arena, &words,
                     str_concat(arena, options[i][0], " ", shell_quote(arena, options[i][1])));
    VEC_PUSH(arena, &words, "--output-on-failure");
    return words;
}

/* ctest cannot put the run's launcher in front of a test, nor choose a case of one by arguments. A
 * test that needs more of ctest than a directory and variables is rather repeated whole. */
static bool must_bypass_ctest(const struct run_spec *run, const struct program *program,
                              const char *name)
{
    const struct ctest_test *test = program->test;
    return run->launcher.count > 0 ||
           (name && program->kind == PROGRAM_TEST && program->framework &&
            program->framework->needs_listing && !program->is_wrapped &&
            test->fixtures_required.count + test->modifications.count + test->resources.count == 0);
}

static const char *without_ctest(struct arena *arena, const struct run_spec *run,
                                 const struct program *program, const struct test_case *test_case)
{
    str_list call = {0};
    VEC_EACH (word, &program->launch.argv)
        VEC_PUSH(arena, &call, shell_quote(arena, *word));
    if (test_case && program->framework)
        program->framework->narrow_command(arena, &call, test_case);
    str_list front = {0};
    if (program->test->environment.count > 0)
        VEC_PUSH(arena, &front, "env");
    str_list_append(arena, &front, &program->test->environment);
    str_list_append(arena, &front, &run->launcher);
    return str_format(arena, "(cd %s && %s%s%s)", shell_quote(arena, program->launch.directory),
                      shell_join(arena, &front), front.count > 0 ? " " : "",
                      str_join(arena, &call, " "));
}

const char *reproduce_program(struct arena *arena, const struct run_spec *run,
                              const struct command *command, const struct program *program,
                              const struct test_case *test_case)
{
    const char *name = test_case ? test_case->name : NULL;
    if (command->source_program >= command->source.count ||
        (!program->test && (!name || !program->framework)))
        return reproduce_run(arena, run, command);
    if (program->test && !must_bypass_ctest(run, program, name)) {
        const str_list words = through_ctest(arena, command, program, name);
        return in_directory(arena, command, str_join(arena, &words, " "));
    }
    if (program->test)
        return without_ctest(arena, run, program, test_case);
    str_list words = source_without_filter(arena, command, program->framework->filter_variable,
                                           command->source_program);
    str_list call = {command->source.items + command->source_program,
                     command->source.count - command->source_program, 0};
    program->framework->narrow_command(arena, &call, test_case);
    str_list_append(arena, &words, &call);
    return in_directory(arena, command, str_join(arena, &words, " "));
}
