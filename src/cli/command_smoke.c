#include "cli/command.h"

#include "base/number.h"
#include "cli/inspection.h"
#include "select/smoke.h"

enum {
    MOST_NAMED = 10
};

static void print_coverage(struct arena *arena, struct screen *screen, const struct smoke *smoke,
                           double budget)
{
    screen_print(
        screen, COLOUR_NONE, "Kept %zu of %zu cases: %s of %s, for a budget of %s.\n",
        smoke->cases.kept, smoke->cases.total, number_format_duration(arena, smoke->seconds),
        number_format_duration(arena, smoke->all_seconds), number_format_duration(arena, budget));
    screen_print(screen, COLOUR_NONE,
                 "They cover %zu of %zu tests, %zu of %zu cases that failed lately, and %zu of %zu "
                 "types and parameters.\n",
                 smoke->tests.kept, smoke->tests.total, smoke->failed.kept, smoke->failed.total,
                 smoke->variants.kept, smoke->variants.total);
    if (smoke->timed < smoke->cases.total)
        screen_print(screen, COLOUR_NONE, "Cases without a measured time: %zu.\n",
                     smoke->cases.total - smoke->timed);
    if (smoke->lost_tests.count > 0)
        screen_print(screen, COLOUR_NONE,
                     "Tests that had to go, since not even their quickest case fits:\n");
    for (size_t i = 0; i < MIN(smoke->lost_tests.count, MOST_NAMED); i++)
        screen_print(screen, COLOUR_NONE, "  %s\n", smoke->lost_tests.items[i]);
    if (smoke->lost_tests.count > MOST_NAMED)
        screen_print(screen, COLOUR_NONE, "  and %zu more\n", smoke->lost_tests.count - MOST_NAMED);
}

static int lack_history(struct arena *arena, const struct project *project, struct error *err)
{
    error_write(err,
                "there is no history of these cases' times; run `rtest %s%s` once, or name the "
                "--results file of a run with --history",
                project->testset          ? "-t "
                : project->sets.count > 0 ? "--category "
                                          : "-- ",
                project->sets.count > 0 ? str_join(arena, &project->sets, " -t ")
                                        : project->runs.items[0].command);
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
    if (history_is_empty(history))
        return lack_history(arena, &inspection.project, err);
    const struct inventory *inventory =
        inspection_list(&inspection, &inspection.project.runs, &inspection.project.rules, err);
    if (!inventory || inspection.has_failed)
        return exit_code_of(VERDICT_FAILED);
    const struct smoke smoke = smoke_choose(arena, inventory, history, budget);
    if (smoke.timed == 0)
        return lack_history(arena, &inspection.project, err);
    /* A set that its exclusions have emptied passes, without having tested anything. */
    if (smoke.cases.kept == 0) {
        error_write(err, "no case fits in a budget of %s", number_format_duration(arena, budget));
        return EXIT_EMPTY;
    }

    struct writer *out = writer_stdout();
    VEC_EACH (pattern, &smoke.exclusions)
        writer_printf(out, "%s\n", *pattern);
    int code = inspection_finish(&inspection, out, err);
    print_coverage(arena, inspection.screen, &smoke, budget);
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
