#include "cli/command.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/inspection.h"
#include "select/smoke.h"

enum {
    MOST_NAMED = 10,
    NAME_LIMIT = 200,
};

static void print_count(struct screen *screen, struct cover_count count, const char *what)
{
    /* Rounded down, so that 100% means all. */
    if (count.total > 0)
        screen_print(screen, COLOUR_NONE, "%5zu%%  %zu of %zu %s\n", count.kept * 100 / count.total,
                     count.kept, count.total, what);
}

static void print_lost_tests(struct arena *arena, struct screen *screen, const str_list *tests)
{
    if (tests->count > 0)
        screen_print(screen, COLOUR_NONE,
                     "Tests that had to go, since not even their quickest case fits:\n");
    for (size_t i = 0; i < MIN(tests->count, MOST_NAMED); i++)
        screen_print(screen, COLOUR_NONE, "  %s\n",
                     text_one_line(arena, tests->items[i], NAME_LIMIT));
    if (tests->count > MOST_NAMED)
        screen_print(screen, COLOUR_NONE, "  and %zu more\n", tests->count - MOST_NAMED);
}

static void print_choice(struct arena *arena, struct screen *screen, const struct smoke *smoke,
                         const struct smoke_request *request)
{
    const struct coverage *coverage = &smoke->coverage;
    screen_print(screen, COLOUR_NONE,
                 "Kept %zu of %zu cases. %s they should take %s instead of %s, and cover:\n",
                 smoke->cases.kept, smoke->cases.total,
                 request->jobs ? str_format(arena, "With -j%zu", request->jobs) : "Without -j",
                 number_format_duration(arena, smoke->seconds),
                 number_format_duration(arena, smoke->all_seconds));
    print_count(screen, coverage->of[COVER_TESTS], "tests");
    print_count(screen, smoke->failed, "cases that failed lately");
    print_count(screen, coverage->of[COVER_VALUES], "values of types and parameters");
    print_count(screen, coverage->of[COVER_PAIRS], "pairs of values");
    print_lost_tests(arena, screen, &coverage->lost_tests);
    if (smoke->estimated > 0)
        screen_print(screen, COLOUR_NONE,
                     "Cases without a measured time, taken to be like others of their test: %zu\n",
                     smoke->estimated);
    if (smoke->unknown > 0)
        screen_print(screen, COLOUR_NONE,
                     "rtest: warning: %zu case%s kept for lack of any time for their test, so the "
                     "budget may not hold; a run with -j measures them\n",
                     smoke->unknown, smoke->unknown == 1 ? " is" : "s are");
    if (smoke->fixed_seconds > request->budget)
        screen_print(screen, COLOUR_NONE,
                     "rtest: warning: what cannot be dropped is over the budget of %s already\n",
                     number_format_duration(arena, request->budget));
}

/* With -j, rtest starts the programs itself. Real ctest hides the times of some cases. */
static int lack_history(struct arena *arena, const struct project *project, size_t jobs,
                        struct error *err)
{
    const char *option = str_format(arena, "-j%zu", MAX(jobs, 1));
    const char *call = project->sets.count == 0
                           ? str_concat(arena, option, " -- ", project->runs.items[0].command)
                           : str_format(arena, "%s %s %s", project->testset ? "-t" : "--category",
                                        str_join(arena, &project->sets, " -t "), option);
    error_write(err,
                "there is no history of these cases' times; run `rtest %s` once, or name the "
                "--results file of a run with --history",
                call);
    return EXIT_USAGE;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct inspection inspection = {0};
    double budget = 0;
    if (!argument_duration(arguments, OPTION_BUDGET, &budget, err))
        return EXIT_USAGE;
    if (budget == 0) {
        error_write(err, "smoke needs a --budget, such as 5m");
        return EXIT_USAGE;
    }
    const struct history *history = NULL;
    if (!project_load(arena, arguments, &inspection.project, err) ||
        !inspection_open(&inspection, arena, arguments, err) ||
        !(history = setup_history(arena, arguments, NULL, &(str_list){0}, err)))
        return EXIT_USAGE;
    size_t jobs = inspection.setup.options.jobs;
    if (history_is_empty(history))
        return lack_history(arena, &inspection.project, jobs, err);
    const struct inventory *inventory =
        inspection_list(&inspection, &inspection.project.runs, &inspection.project.rules, err);
    if (!inventory || inspection.has_failed)
        return exit_code_of(VERDICT_FAILED);
    const struct smoke_request request = {inventory, &inspection.project.runs, history, jobs,
                                          budget};
    const struct smoke smoke = smoke_choose(arena, &request);
    if (smoke.measured == 0)
        return lack_history(arena, &inspection.project, jobs, err);
    /* A set that its exclusions have emptied passes, without having tested anything. */
    if (smoke.cases.kept == 0) {
        error_write(err, "no case fits in a budget of %s, with the start of its program",
                    number_format_duration(arena, budget));
        return EXIT_EMPTY;
    }

    struct writer *out = writer_stdout();
    VEC_EACH (pattern, &smoke.exclusions)
        writer_printf(out, "%s\n", *pattern);
    int code = inspection_finish(&inspection, out, err);
    print_choice(arena, inspection.screen, &smoke, &request);
    return code;
}

const struct cli_command command_smoke = {
    .name = "smoke",
    .bit = FOR_SMOKE,
    .usage = "[-t SET] --budget TIME [OPTION...]\n--category TIER --budget TIME "
             "[OPTION...]\n--budget TIME [OPTION...] -- COMMAND...",
    .summary = "Prints exclusions that fit a set into a time budget",
    .example = "rtest smoke -t osdb --budget 5m > smoke.skip",
    .handle = handle,
};
