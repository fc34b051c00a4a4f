#include "cli/command.h"

#include "cli/inspection.h"
#include "cli/outputs.h"
#include "lint/lint.h"
#include "plan/notes.h"

/* Sets often share a command, so each is listed once and then tried for every set. */
static const struct inventory *list_cases(struct inspection *inspection,
                                          const struct linter *linter, const run_list *runs,
                                          struct error *err)
{
    run_list distinct = {0};
    str_list commands = {0};
    VEC_EACH (run, runs) {
        if (!str_list_has(&commands, run->command))
            VEC_PUSH(inspection->arena, &distinct, *run);
        VEC_PUSH(inspection->arena, &commands, run->command);
    }
    rule_list programs = {0};
    VEC_EACH (rule, &linter->rules)
        if ((*rule)->kind == RULE_PROGRAM || ((*rule)->limits.given & LIMIT_LIST_TIMEOUT))
            VEC_PUSH(inspection->arena, &programs, *rule);
    if (!inspection->saved &&
        !(inspection->saved = inspection_list(inspection, &distinct, &programs, err)))
        return NULL;
    inspection->setup.options.conditions = (struct conditions){0};
    return inspection_list(inspection, runs, &linter->rules, err);
}

static bool check_against_cases(struct arena *arena, const struct arguments *arguments,
                                struct inspection *inspection, struct linter *linter,
                                struct error *err)
{
    struct project *project = &inspection->project;
    run_list runs = {0};
    VEC_EACH (run, &linter->runs)
        VEC_PUSH(arena, &runs, run->spec);
    bool has_build = project->directory && !argument_given(arguments, OPTION_NO_BUILD);
    if (!has_build && !argument_given(arguments, OPTION_CASES))
        return true;
    const struct inventory *inventory = inspection_open(inspection, arena, arguments, err)
                                            ? list_cases(inspection, linter, &runs, err)
                                            : NULL;
    if (!inventory)
        return false;
    /* The first listing still has what the programs themselves said of their cases. */
    if (!project->testset)
        lint_tree(linter, inspection->saved, project->directory);
    lint_cases(linter, inventory, !project_has_choice(project));
    return true;
}

/* Where the directory is can depend on the commands, so those are read once without it. */
static void find_directory(struct arena *arena, const struct arguments *arguments,
                           struct project *project)
{
    struct linter first = {.testset = project->testset, .findings.arena = arena};
    run_list runs = {0};
    lint_structure(&first, &project->sets, &project->choice.arguments, NULL);
    VEC_EACH (run, &first.runs)
        VEC_PUSH(arena, &runs, run->spec);
    project_find_directory(arena, arguments, project, &runs);
}

/* These are no findings, since a testset may well have a script. */
static void print_notes(struct arena *arena, struct screen *screen, const struct linter *linter,
                        const char *directory)
{
    const char *first = NULL;
    size_t count = 0;
    VEC_EACH (run, &linter->runs) {
        const char *note = notes_guess(arena, &run->spec, &linter->rules, directory);
        if (note && count++ == 0)
            first = str_format(arena, "%s:%d: note: %s", linter->testset->path,
                               run->spec.element->line, note);
    }
    if (first)
        screen_print(screen, COLOUR_NONE, "%s%s\n", first,
                     count > 1 ? str_format(arena, " (`rtest plan` shows %zu more)", count - 1)
                               : "");
}

static bool read_runs(struct arena *arena, const struct arguments *arguments,
                      struct project *project, struct linter *linter, struct error *err)
{
    if (project_lacks_testset(arguments)) {
        if (!project_load(arena, arguments, project, err))
            return false;
        lint_take_command(linter, project->runs.items[0]);
        return true;
    }
    if (argument_given(arguments, OPTION_FRAMEWORK) || argument_given(arguments, OPTION_LAUNCHER))
        return FAIL(err, "lint takes --framework and --launcher only with -- COMMAND");
    if (!project_open(arena, arguments, NULL, project, err) ||
        !runs_resolve_sets(arena, project->testset, &project->choice, &project->sets, err))
        return false;
    if (!project_has_choice(project))
        project->sets = project->testset->sets;
    find_directory(arena, arguments, project);
    linter->testset = project->testset;
    lint_structure(linter, &project->sets, &project->choice.arguments, project->directory);
    return true;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct inspection inspection = {
        .wants_deselected = true, .wants_notes = true, .is_quiet = true};
    struct project *project = &inspection.project;
    struct linter linter = {.findings.arena = arena};
    if (!read_runs(arena, arguments, project, &linter, err))
        return EXIT_USAGE;
    lint_commands(&linter, project->directory);
    lint_filters(&linter);
    if (!check_against_cases(arena, arguments, &inspection, &linter, err))
        return EXIT_USAGE;
    findings_sort(&linter.findings);

    const char *json = argument_value(arguments, OPTION_JSON);
    struct writer *out = outputs_open(str_or(json, "-"), err);
    if (out)
        (json ? findings_write_json : findings_write_text)(out, &linter.findings);
    bool is_written = out && writer_close(out, err);
    struct screen *screen = outputs_error_screen(arena, arguments);
    print_notes(arena, screen, &linter, project->directory);
    const size_t *counts = linter.findings.counts;
    if (counts[SEVERITY_ERROR] + counts[SEVERITY_WARNING] > 0)
        screen_print(screen, COLOUR_NONE, "%zu error%s, %zu warning%s\n", counts[SEVERITY_ERROR],
                     str_plural(counts[SEVERITY_ERROR]), counts[SEVERITY_WARNING],
                     str_plural(counts[SEVERITY_WARNING]));
    if (linter.has_unreadable_rule)
        return EXIT_USAGE;
    bool fails = counts[SEVERITY_ERROR] > 0 ||
                 (counts[SEVERITY_WARNING] > 0 && argument_given(arguments, OPTION_STRICT));
    return exit_code_of(fails ? VERDICT_FAILED : is_written ? VERDICT_PASSED : VERDICT_INCOMPLETE);
}

const struct cli_command command_lint = {
    .name = "lint",
    .bit = FOR_LINT,
    .usage = "[OPTION...]\n--category TIER [OPTION...]\n[OPTION...] -- COMMAND...",
    .summary = "Finds faults in a testset or a ctest tree, and what never runs",
    .example = "rtest lint --strict",
    .handle = handle,
};
