#include "diagnose/debugger.h"

#include "diagnose/tries.h"
#include "format/shell.h"
#include "os/debuggers.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "plan/batch_request.h"

/* A longer case is not tried first, since the person is waiting. */
static const double QUICK_SECONDS = 10;

static void add_words(struct arena *arena, str_list *words, const char *const *more)
{
    for (; more && *more; more++)
        VEC_PUSH(arena, words, *more);
}

/* Those that the debugger needs before the program. Its other builds, such as rocgdb and cuda-gdb,
 * take the same. A command with words of its own is left to start the program by itself. */
static void add_options(struct arena *arena, str_list *words, const struct result *result)
{
    const char *name = path_program_name(arena, words->items[0]);
    bool is_bare = words->count == 1;
    /* A case that calls exit() raises no signal. */
    bool may_exit = status_is_failure(result->status) && !result_detail(result)->file;
    if (strstr(name, "lldb") && !str_list_has(words, "--")) {
        add_words(arena, words, is_bare ? (const char *const[]){"-o", "run", NULL} : NULL);
        VEC_PUSH(arena, words, "--");
    } else if ((str_ends(name, "gdb") || str_starts(name, "gdb-")) &&
               !str_list_has(words, "--args")) {
        add_words(arena, words,
                  is_bare && may_exit ? (const char *const[]){"-ex", DEBUGGER_STOP_AT_EXIT, NULL}
                                      : NULL);
        add_words(arena, words, is_bare ? (const char *const[]){"-q", "-ex", "run", NULL} : NULL);
        VEC_PUSH(arena, words, "--args");
    } else if (is_bare && (path_is_program(name, "cdb") || path_is_program(name, "windbg"))) {
        /* It would stop at the start and at the exit, and read no lines. */
        VEC_PUSH(arena, words, "-g");
        add_words(arena, words, may_exit ? NULL : (const char *const[]){"-G", NULL});
        add_words(arena, words,
                  path_is_program(name, "cdb") ? (const char *const[]){"-lines", NULL} : NULL);
    }
}

static const char *find_debugger(struct arena *arena, const char *name)
{
    return fs_find_program(arena, name, env_own("PATH"), fs_working_directory(arena));
}

const char *debugger_default(struct arena *arena)
{
    for (const char *const *name = DEBUGGERS; *name; name++)
        if (find_debugger(arena, *name))
            return *name;
    return DEBUGGERS[0];
}

static index_list choose_predecessors(struct subject *subject)
{
    const struct result *result = subject->result;
    const index_list all = subject_predecessors(subject);
    if (subject->target.index == CATALOG_NONE)
        return all;
    const struct experiment alone = {
        {&subject->target.index, 1, 1}, .ordering = subject_ordering(subject), .role = ROLE_PROBE};
    bool has_failed = status_is_failure(result->status) || result->status == STATUS_FLAKY;
    if (all.count == 0 || !has_failed || result->status == STATUS_TIMEOUT ||
        result->seconds > QUICK_SECONDS || tries_run_one(subject, subject->target, alone))
        return (index_list){0};
    event_status(&subject->workspace.sink, "%s passes alone, so the %zu case%s before it run%s too",
                 result->name, all.count, str_plural(all.count), all.count == 1 ? "s" : "");
    return all;
}

static str_list program_words(struct subject *subject, str_list *env)
{
    struct arena *arena = subject->arena;
    struct program_run *program = subject->target.program;
    const struct framework *framework = program->roster.program->framework;
    str_list words = {0};
    VEC_EACH (word, &program->roster.program->launch.argv)
        VEC_PUSH(arena, &words, shell_quote(arena, *word));
    if (!framework)
        return shell_values(arena, &words);
    struct experiment asked = {choose_predecessors(subject), .ordering = subject_ordering(subject)};
    if (subject->target.index != CATALOG_NONE)
        VEC_PUSH(arena, &asked.cases, subject->target.index);
    const struct batch_request request = batch_request_for(arena, &program->roster, &asked);
    struct case_choice choice = {
        .ordering = asked.ordering, .catalog = &program->roster.catalog, .is_for_debugger = true};
    if (asked.cases.count > 1)
        choice.several = &request;
    else if (asked.cases.count == 1)
        choice.only = &program->roster.catalog.cases.items[asked.cases.items[0]];
    if (asked.cases.count > 0)
        frameworks_clear_settings(arena, env);
    framework->narrow_command(arena, &words, &choice);
    add_words(arena, &words, framework->debugger_flags);
    return shell_values(arena, &words);
}

bool debugger_launch(struct subject *subject, const str_list *debugger, struct launch *out,
                     struct error *err)
{
    struct arena *arena = subject->arena;
    const struct program *program =
        subject->target.program ? subject->target.program->roster.program : NULL;
    const char *path = find_debugger(arena, debugger->items[0]);
    if (!path)
        return FAIL(err, "%s was not found; install it, or name a debugger with --debugger",
                    debugger->items[0]);
    if (!program)
        return FAIL(err, "%s comes from all of run '%s', and not from one program",
                    subject->result->name, subject->result->run);
    if (program->fault || program->is_declared)
        return FAIL(err, "%s: %s", program->name,
                    str_or(program->fault, "its program is hidden behind a wrapper"));
    *out = (struct launch){path, env_copy(arena, debugger), env_copy(arena, &program->launch.env),
                           .directory = program->launch.directory};
    str_list words = program_words(subject, &out->env);
    if (str_equal(words.items[0], program->launch.argv.items[0]))
        words.items[0] = str_or(program->launch.path, words.items[0]);
    add_options(arena, &out->argv, subject->result);
    str_list_append(arena, &out->argv, &words);
    if (program->test)
        resources_take(arena, &subject->run.plan.pool.resources, &program->test->resources,
                       &out->env);
    VEC_EACH (launcher, &program->launchers.stack)
        if (launcher_only_wraps(launcher))
            event_status(&subject->workspace.sink, "it runs without its launcher, %s",
                         path_base(launcher->words.items[0]));
    return true;
}
