#include "cli/command.h"

#include "base/text.h"
#include "cli/outputs.h"
#include "cli/past_job.h"
#include "diagnose/debugger.h"
#include "format/shell.h"
#include "os/clock.h"
#include "os/terminal.h"

enum {
    MOST_NAMED = 5,
    CITED_COMMAND_LIMIT = 500,
};

/* Of several, the one that is named in full, or else the only one that failed. */
static const struct result *choose_case(struct arena *arena, const str_list *patterns,
                                        const result_list *found, struct error *err)
{
    const result_list failures = past_job_failures(arena, found);
    const result_list *choices = failures.count > 0 ? &failures : found;
    str_list titles = {0};
    VEC_EACH (result, choices)
        if (str_list_has(patterns, result_title(arena, *result)))
            return *result;
    VEC_EACH (result, choices)
        if (titles.count < MOST_NAMED)
            str_list_add_once(arena, &titles,
                              str_concat(arena, "\n  ",
                                         shell_word_for_user(arena, result_title(arena, *result)),
                                         ""));
    if (titles.count == 1)
        return choices->items[0];
    error_write(err, "%zu cases match; name one, such as:%s", choices->count,
                str_join(arena, &titles, ""));
    return NULL;
}

static int debug(struct subject *subject, const str_list *debugger, struct screen *screen,
                 struct error *err)
{
    struct launch launch;
    struct ending ending;
    if (!subject_open(subject, err) || !debugger_launch(subject, debugger, &launch, err))
        return EXIT_USAGE;
    screen_start_line(screen);
    screen_print(screen, COLOUR_NONE, "rtest: in %s: %s\n", launch.directory,
                 text_one_line(subject->arena, shell_join(subject->arena, &launch.argv),
                               CITED_COMMAND_LIMIT));
    screen_flush(screen);
    if (!terminal_run(&launch, &ending, err))
        return EXIT_FAILED;
    return ending_shell_status(&ending);
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_error_screen(arena, arguments);
    str_list debugger = {0};
    struct found_cases found;
    struct past_job past;
    const char *named = argument_value(arguments, OPTION_DEBUGGER);
    if (!named)
        VEC_PUSH(arena, &debugger, debugger_default(arena));
    if ((named && !launcher_parse(arena, named, &debugger, err)) ||
        !(debugger.count > 0 || FAIL(err, "it names no program"))) {
        argument_blame(OPTION_DEBUGGER, err);
        return EXIT_USAGE;
    }
    const struct result *result =
        past_job_find(arena, arguments, &found, err)
            ? choose_case(arena, &arguments->operands, &found.results, err)
            : NULL;
    struct located_result located = {result ? found.job : NULL, result};
    if (!result || !lookup_inner(arena, &(struct map){0}, &located, err) ||
        !past_job_open(&past, arena, arguments, located.job, screen, err))
        return EXIT_USAGE;
    struct subject *subject = ARENA_NEW(arena, struct subject);
    *subject = past_job_subject(&past, arena, located.result, NEVER);
    int code = debug(subject, &debugger, screen, err);
    subject_close(subject);
    return code;
}

const struct cli_command command_debug = {
    .name = "debug",
    .bit = FOR_DEBUG,
    .usage = "[OPTION...] CASE",
    .summary = "Starts a case of an earlier run in a debugger, and stops at its failure",
    .example = "rtest debug --debugger rocgdb 'Scan.InPlace'",
    .takes_operands = true,
    .handle = handle,
};
