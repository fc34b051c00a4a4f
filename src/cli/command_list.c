#include "cli/command.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/inspection.h"
#include "cli/outputs.h"
#include "format/markdown.h"
#include "select/difference.h"
#include "select/inventory_json.h"

enum {
    /* Well inside what a pull request's comment holds. */
    MARKDOWN_LINES_SIZE = 50000
};

static const char *case_line(struct arena *arena, const char *program, const char *name)
{
    return str_concat(arena, text_one_line(arena, program, SIZE_MAX), "\t",
                      text_one_line(arena, name, SIZE_MAX));
}

static void print_cases(struct writer *out, const struct project *project,
                        const struct inventory *inventory, bool excluded)
{
    struct arena scratch = {0};
    VEC_EACH (program, &inventory->programs) {
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            if (decision_runs(&program->decisions[i]) == excluded)
                continue;
            writer_add(out,
                       case_line(&scratch, program->name, program->catalog.cases.items[i].name));
            if (excluded) {
                const struct explanation why = inventory_explain(
                    &scratch, project->testset, &project->runs.items[program->run], program, i);
                writer_printf(out, "\t%s", text_one_line(&scratch, why.text, SIZE_MAX));
            }
            writer_add(out, "\n");
            arena_reset(&scratch);
        }
    }
    arena_free(&scratch);
}

/* Only for a person; a script counts the lines. */
static void print_totals(struct inspection *inspection, const struct inventory *inventory,
                         const struct history *history)
{
    size_t count = 0;
    size_t timed = 0;
    double seconds = 0;
    VEC_EACH (program, &inventory->programs) {
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            const struct case_history *past =
                history_case(history, program->name, program->catalog.cases.items[i].name);
            bool runs = decision_runs(&program->decisions[i]);
            count += runs;
            timed += runs && past;
            seconds += runs && past ? past->seconds : 0;
        }
    }
    if (count == 0 && !inspection->has_failed)
        screen_print(inspection->screen, COLOUR_NONE, "rtest: warning: no case is selected\n");
    else if (inspection->screen->columns > 0)
        screen_print(inspection->screen, COLOUR_NONE, "%zu case%s%s\n", count, str_plural(count),
                     timed ? str_format(inspection->arena, "; the %zu with history took %s", timed,
                                        number_format_duration(inspection->arena, seconds))
                           : "");
}

static char *change_lines(struct arena *arena, const struct difference *difference, size_t limit)
{
    struct buffer lines = buffer_new(arena);
    for (size_t i = 0; i < difference->changes.count; i++) {
        const struct case_change *change = &difference->changes.items[i];
        if (lines.length > limit) {
            buffer_printf(&lines, "  and %zu more\n", difference->changes.count - i);
            break;
        }
        buffer_printf(&lines, "%c%s\n", change->is_added ? '+' : '-',
                      case_line(arena, change->program, change->name));
    }
    return lines.data;
}

static void write_markdown(struct writer *out, struct arena *arena, const struct project *project,
                           const struct difference *difference)
{
    struct buffer text = buffer_new(arena);
    buffer_printf(&text, "### Set %s: %s\n",
                  markdown_code(arena, str_join(arena, &project->sets, ", "), 200),
                  difference_summary(arena, difference));
    if (difference->changes.count > 0)
        markdown_add_block(&text, "diff", change_lines(arena, difference, MARKDOWN_LINES_SIZE));
    writer_add(out, text.data);
}

static void write_difference_json(struct writer *out, struct arena *arena,
                                  const struct difference *difference)
{
    cJSON *root = json_add_object(arena, NULL, NULL);
    cJSON *lists[] = {json_add_array(arena, root, "dropped"), json_add_array(arena, root, "added")};
    json_add_number(arena, root, "seconds", difference->seconds);
    json_add_count(arena, root, "untimed", difference->untimed);
    VEC_EACH (change, &difference->changes) {
        cJSON *item = json_add_object(arena, lists[change->is_added], NULL);
        json_add_string(arena, item, "program", change->program);
        json_add_string(arena, item, "name", change->name);
    }
    json_write(out, arena, root);
}

/* The old testset is tried on the same build. A set that it lacks had no cases. */
static bool read_old(struct inspection *inspection, struct project *old, struct error *err)
{
    struct arena *arena = inspection->arena;
    if (!project_open(arena, inspection->arguments,
                      argument_value(inspection->arguments, OPTION_DIFF), old, err))
        return false;
    old->choice = (struct run_choice){.arguments = old->choice.arguments};
    VEC_EACH (set, &inspection->project.sets)
        if (str_list_has(&old->testset->sets, *set))
            VEC_PUSH(arena, &old->choice.sets, *set);
    run_list all;
    if (!runs_choose(arena, old->testset, &old->choice, inspection->project.directory, &all, err))
        return false;
    const str_list *names = &inspection->project.choice.names;
    VEC_EACH (run, &all)
        if (names->count == 0 || str_list_has(names, run->name))
            VEC_PUSH(arena, &old->runs, *run);
    return rules_choose(arena, old->testset, &old->choice.sets, &old->rules, err);
}

static int compare(struct inspection *inspection, const struct inventory *new,
                   const struct history *history, const struct project *old, struct error *err)
{
    struct arena *arena = inspection->arena;
    const char *json = argument_value(inspection->arguments, OPTION_JSON);
    const char *markdown = argument_value(inspection->arguments, OPTION_MARKDOWN);
    const struct inventory *before = inspection_list(inspection, &old->runs, &old->rules, err);
    if (!before)
        return EXIT_FAILED;
    const struct difference difference = difference_between(arena, before, new, history);
    if (markdown) {
        struct writer *file = outputs_open(markdown, err);
        if (file)
            write_markdown(file, arena, &inspection->project, &difference);
        if (!file || !writer_close(file, err))
            return EXIT_INCOMPLETE;
    }
    struct writer *out = outputs_open(str_or(json, "-"), err);
    if (out && json)
        write_difference_json(out, arena, &difference);
    else if (out && !outputs_is_standard(markdown))
        writer_add(out, change_lines(arena, &difference, SIZE_MAX));
    screen_print(inspection->screen, COLOUR_NONE, "%s\n", difference_summary(arena, &difference));
    return inspection_finish(inspection, out, err);
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    bool excluded = argument_given(arguments, OPTION_EXCLUDED);
    bool is_diff = argument_given(arguments, OPTION_DIFF);
    const char *json = argument_value(arguments, OPTION_JSON);
    struct inspection inspection = {.wants_deselected = excluded};
    struct project old;
    bool clashes = excluded || project_lacks_testset(arguments) ||
                   argument_given(arguments, OPTION_CHANGED_SINCE);
    if (is_diff ? clashes : argument_given(arguments, OPTION_MARKDOWN)) {
        error_write(
            err, "%s",
            is_diff ? "--diff cannot go with --excluded, --changed-since, --category or -- COMMAND"
                    : "--markdown needs --diff");
        return EXIT_USAGE;
    }
    if (!project_load(arena, arguments, &inspection.project, err) ||
        !inspection_open(&inspection, arena, arguments, err) ||
        (is_diff && !read_old(&inspection, &old, err)))
        return EXIT_USAGE;
    if (argument_given(arguments, OPTION_ALLOW_EMPTY))
        screen_print(
            inspection.screen, COLOUR_NONE,
            "rtest: warning: --allow-empty has no effect, since an empty list is no error\n");
    const struct history *history = NULL;
    if ((is_diff || inspection.screen->columns > 0) &&
        !(history = setup_history(arena, arguments, NULL, &(str_list){0}, err)))
        return EXIT_USAGE;
    const struct inventory *inventory =
        inspection_list(&inspection, &inspection.project.runs, &inspection.project.rules, err);
    if (!inventory)
        return EXIT_FAILED;
    if (is_diff)
        return compare(&inspection, inventory, history, &old, err);

    struct writer *out = outputs_open(str_or(json, "-"), err);
    if (out && json)
        inventory_write_json(out, inventory, inspection.project.testset, &inspection.project.runs,
                             excluded);
    else if (out)
        print_cases(out, &inspection.project, inventory, excluded);
    int code = inspection_finish(&inspection, out, err);
    print_totals(&inspection, inventory, history);
    return code;
}

const struct cli_command command_list = {
    .name = "list",
    .bit = FOR_LIST,
    .usage = "[-t SET] [OPTION...]\n--category TIER [OPTION...]\n[OPTION...] -- COMMAND...",
    .summary = "Prints the cases that run would start with the same options",
    .example = "rtest list -t smoke --diff old/rtest.xml --markdown comment.md",
    .handle = handle,
};
