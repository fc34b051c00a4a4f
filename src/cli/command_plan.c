#include "cli/command.h"

#include "base/text.h"
#include "cli/changes.h"
#include "cli/outputs.h"
#include "cli/project.h"
#include "plan/notes.h"

static size_t count_runs(struct arena *arena, const struct testset *testset, const char *set)
{
    size_t count = 0;
    element_list runs = testset_find(arena, testset, "run");
    VEC_EACH (run, &runs) {
        str_list sets = testset_sets_of(arena, testset_block_of(*run));
        count += str_list_has(&sets, set);
    }
    return count;
}

static void print_sets(struct arena *arena, struct writer *out, const struct testset *testset)
{
    VEC_EACH (set, &testset->sets) {
        size_t count = count_runs(arena, testset, *set);
        writer_printf(out, "%s\t%zu run%s\n", text_one_line(arena, *set, SIZE_MAX), count,
                      str_plural(count));
    }
}

/* A line for each <limits> of the run, whether or not its `when` holds here. */
static str_list describe_limits(struct arena *arena, const struct project *project,
                                const struct run_spec *run, double factor)
{
    const rule_list all = rules_for_run(arena, &project->rules, run, NULL);
    const rule_list entries = rules_of_kind(arena, &all, RULE_LIMITS);
    str_list lines = {0};
    VEC_EACH (entry, &entries) {
        const struct rule *rule = *entry;
        const struct limits limits =
            limits_of(&(struct limiter){.options = rule->limits, .factor = factor}, NULL);
        VEC_PUSH(arena, &lines,
                 str_format(arena, "%s:%d: %s%s%s", rule->source.file, rule->source.line,
                            limits_describe(arena, &limits), rule->when.count > 0 ? ", when " : "",
                            tags_format(arena, &rule->when)));
    }
    return lines;
}

/* Everything but the commands is a comment, so the output is a shell script. */
static void print_runs(struct arena *arena, struct writer *out, const struct project *project,
                       double factor)
{
    writer_printf(out, "# directory: %s\n",
                  text_one_line(arena, str_or(project->directory, "not found"), SIZE_MAX));
    if (project->changes_note)
        writer_printf(out, "# %s\n", text_one_line(arena, project->changes_note, SIZE_MAX));
    VEC_EACH (run, &project->runs) {
        const char *note = notes_guess(arena, run, &project->rules, project->directory);
        writer_printf(out, "# run: %s\n", text_one_line(arena, run->name, SIZE_MAX));
        if (note)
            writer_printf(out, "# note: %s\n", text_one_line(arena, note, SIZE_MAX));
        const str_list limits = describe_limits(arena, project, run, factor);
        VEC_EACH (line, &limits)
            writer_printf(out, "# limits: %s\n", text_one_line(arena, *line, SIZE_MAX));
        writer_printf(out, "%s\n", run->command);
    }
}

static void write_json(struct arena *arena, struct writer *out, const struct project *project,
                       double factor)
{
    cJSON *root = json_add_object(arena, NULL, NULL);
    if (project->directory)
        json_add_string(arena, root, "directory", project->directory);
    else
        json_add_null(arena, root, "directory");
    json_add_strings(arena, root, "sets",
                     project_has_choice(project) ? &project->sets : &project->testset->sets);
    if (project->changes_note)
        project_changes_to_json(arena, root, &project->changes);
    cJSON *runs = json_add_array(arena, root, "runs");
    VEC_EACH (run, &project->runs) {
        cJSON *item = json_add_object(arena, runs, NULL);
        json_add_string(arena, item, "name", run->name);
        json_add_string(arena, item, "command", run->command);
        json_add_string(arena, item, "project", run->project);
        json_add_string(arena, item, "note",
                        notes_guess(arena, run, &project->rules, project->directory));
        const str_list limits = describe_limits(arena, project, run, factor);
        if (limits.count > 0)
            json_add_strings(arena, item, "limits", &limits);
    }
    json_write(out, arena, root);
}

static bool load(struct arena *arena, const struct arguments *arguments, struct project *out,
                 struct error *err)
{
    if (project_lacks_testset(arguments))
        return project_load(arena, arguments, out, err);
    return project_open(arena, arguments, NULL, out, err) &&
           (!project_has_choice(out) || project_choose(arena, arguments, out, err));
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct project project;
    if (arguments->has_words) {
        error_write(err, "plan is for a testset, not for -- COMMAND");
        return EXIT_USAGE;
    }
    double factor = 1;
    if (!argument_factor(arguments, OPTION_TIMEOUT_FACTOR, &factor, err) ||
        !load(arena, arguments, &project, err))
        return EXIT_USAGE;
    const char *ref = argument_value(arguments, OPTION_CHANGED_SINCE);
    if (ref && !project_has_choice(&project) && !changes_apply(arena, ref, &project, err))
        return EXIT_USAGE;
    const char *log = argument_value(arguments, OPTION_OUTPUT);
    if (log && !str_equal(log, "xml"))
        screen_print(outputs_error_screen(arena, arguments), COLOUR_NONE,
                     "rtest: warning: --output has no effect, since plan keeps no log\n");
    const char *json = argument_value(arguments, OPTION_JSON);
    struct writer *out = outputs_open(str_or(json, "-"), err);
    if (!out)
        return EXIT_INCOMPLETE;
    if (json)
        write_json(arena, out, &project, factor);
    else if (project_has_choice(&project))
        print_runs(arena, out, &project, factor);
    else
        print_sets(arena, out, project.testset);
    return writer_close(out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

const struct cli_command command_plan = {
    .name = "plan",
    .bit = FOR_PLAN,
    .usage = "[-t SET] [OPTION...]\n--category TIER [OPTION...]",
    .summary = "Prints a set's expanded commands, or without -t the sets",
    .example = "rtest plan -t psdb --json",
    .handle = handle,
};
