#include "cli/command.h"

#include "base/text.h"
#include "cli/inspection.h"
#include "cli/outputs.h"
#include "command/call.h"
#include "format/case_pattern.h"
#include "format/glob.h"
#include "format/pattern_quote.h"
#include "os/clock.h"
#include "os/path.h"
#include "plan/plan.h"
#include "select/inventory_json.h"

struct explainer {
    struct inspection inspection;
    struct writer *out;
    cJSON *cases; /* with --json */
    size_t count;
    bool by_substring; /* tried if nothing matches as a pattern */
};

static void print_reason(const struct explainer *self, struct arena *arena,
                         struct source_line source, const char *text)
{
    const char *place = source.file ? str_format(arena, "%s:%d: ", source.file, source.line) : "";
    writer_printf(self->out, "    %s\n",
                  text_one_line(arena, str_concat(arena, place, text, ""), SIZE_MAX));
}

static struct limits limits_of_case(const struct explainer *self, struct arena *arena,
                                    const struct run_spec *run, const struct case_names *names)
{
    const struct run_options *options = &self->inspection.setup.options;
    const rule_list rules =
        rules_for_run(arena, &self->inspection.project.rules, run, &options->conditions);
    const struct limiter limiter = plan_limiter(arena, options, &rules);
    struct limits limits = limits_of(&limiter, names);
    limits.given |= (limits.case_timeout > 0 ? LIMIT_CASE_TIMEOUT : 0U) |
                    (limits.retries > 0 ? LIMIT_RETRIES : 0U);
    return limits;
}

static const char *describe_entry(struct arena *arena, const struct rule *rule, size_t position,
                                  bool holds)
{
    const char *what = rule->reason;
    if (rule->kind == RULE_LIMITS) {
        const char *reason = xml_attribute(rule->element, "reason");
        what = str_concat(arena, limits_describe(arena, &rule->limits), reason ? ": " : "",
                          str_or(reason, ""));
    }
    return str_format(arena, "<%s%s> has the pattern %s%s%s: %s", rule_element_name(rule),
                      rule->is_intermittent ? " intermittent=\"true\"" : "",
                      pattern_quote(arena, rule->patterns.items[position]),
                      holds ? "" : ", but only when ", holds ? "" : tags_format(arena, &rule->when),
                      what);
}

static void print_case(const struct explainer *self, const struct run_spec *run,
                       const struct listed_program *program, size_t index)
{
    struct arena scratch = {0};
    const struct inspection *inspection = &self->inspection;
    const struct test_case *test_case = &program->catalog.cases.items[index];
    bool runs = decision_runs(&program->decisions[index]);
    const struct reuse_answer *reuse = runs && program->reuse ? &program->reuse[index] : NULL;
    const char *title = str_format(&scratch, "%s: %s%s%s%s%s", program->name, test_case->name,
                                   test_case->tags ? " " : "", str_or(test_case->tags, ""),
                                   test_case->type_param ? ", where TypeParam = " : "",
                                   str_or(test_case->type_param, ""));
    writer_printf(self->out, "%s: %s\n", text_one_line(&scratch, title, SIZE_MAX),
                  reuse && reuse->time > 0 ? "is reused"
                  : runs                   ? "runs"
                                           : "does not run");
    const struct explanation why =
        inventory_explain(&scratch, inspection->project.testset, run, program, index);
    print_reason(self, &scratch, why.source, why.text);
    if (reuse)
        print_reason(self, &scratch, (struct source_line){NULL, 0},
                     reuse->time > 0
                         ? str_format(&scratch, "it passed with the same inputs at %s UTC",
                                      clock_format(&scratch, reuse->time))
                         : str_concat(&scratch, "not reused: ", reuse->obstacle, ""));

    const struct case_names names = program_names_of(&program->likeness, test_case);
    rule_list rules = rules_for_run(&scratch, &inspection->project.rules, run, NULL);
    rule_list holding = rules_for_run(&scratch, &rules, run, &inspection->setup.options.conditions);
    const struct rule *files = rules_find_results(&holding, program->name, program->executable);
    if (runs && files && program->tests && !program->framework)
        print_reason(self, &scratch, files->source,
                     str_format(&scratch, "<program> takes its cases from %s, once it has run",
                                str_join(&scratch, &files->results, " ")));
    for (size_t i = 0, next = 0; runs && i < rules.count; i++) {
        const struct rule *rule = rules.items[i];
        bool holds = next < holding.count && holding.items[next] == rule;
        size_t position = rule_match(rule, &names);
        next += holds;
        if (position != GLOB_NONE)
            print_reason(self, &scratch, rule->pattern_sources.items[position],
                         describe_entry(&scratch, rule, position, holds));
    }
    const struct limits limits = limits_of_case(self, &scratch, run, &names);
    if (runs && limits.given)
        print_reason(self, &scratch, (struct source_line){0},
                     str_concat(&scratch, "its limits: ", limits_describe(&scratch, &limits), ""));
    arena_free(&scratch);
}

static void add_case(const struct explainer *self, const struct run_spec *run,
                     const struct listed_program *program, size_t index)
{
    struct arena *arena = self->inspection.arena;
    struct arena scratch = {0};
    inventory_case_to_json(arena, self->cases, self->inspection.project.testset, run, program,
                           index);
    cJSON *item = self->cases->child->prev; /* the last */
    const struct case_names names =
        program_names_of(&program->likeness, &program->catalog.cases.items[index]);
    const struct limits limits = limits_of_case(self, &scratch, run, &names);
    if (limits.case_timeout > 0)
        json_add_number(arena, item, "case_timeout", limits.case_timeout);
    if (limits.retries > 0)
        json_add_count(arena, item, "retries", limits.retries);
    arena_free(&scratch);
}

static void explain(struct explainer *self, const struct inventory *inventory, const run_list *runs)
{
    VEC_EACH (program, &inventory->programs) {
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            if (!case_patterns_match(&self->inspection.arguments->operands, program->name,
                                     program->catalog.cases.items[i].name, self->by_substring))
                continue;
            self->count++;
            if (self->cases)
                add_case(self, &runs->items[program->run], program, i);
            else
                print_case(self, &runs->items[program->run], program, i);
        }
    }
}

/* Whether the run calls a program that none in `called` is, which it then adds. */
static bool calls_another(struct arena *arena, const struct run_spec *run, str_list *called)
{
    const struct launch launch = call_guess(arena, run->command);
    size_t before = called->count;
    if (launch.argv.count > 0)
        str_list_add_once(arena, called, path_program_name(arena, launch.argv.items[0]));
    return called->count > before;
}

/* A run for each program that only other sets call. */
static run_list runs_of_other_sets(struct arena *arena, const struct project *project)
{
    run_list others = {0};
    str_list called = {0};
    VEC_EACH (run, &project->runs)
        calls_another(arena, run, &called);
    element_list elements =
        project->testset ? testset_find(arena, project->testset, "run") : (element_list){0};
    VEC_EACH (element, &elements) {
        struct run_spec run;
        struct error ignored;
        if (!run_spec_read(arena, project->testset, *element, &project->choice.arguments,
                           project->directory, &run, &ignored))
            continue;
        run.sets = testset_sets_of(arena, testset_block_of(*element));
        if (run.sets.count > 0 && calls_another(arena, &run, &called))
            VEC_PUSH(arena, &others, run);
    }
    return others;
}

static const struct inventory *list_other_sets(struct inspection *inspection,
                                               const run_list *others, struct error *err)
{
    bool had_failed = inspection->has_failed;
    inspection->is_quiet = true;
    struct inventory *inventory = inspection_list(inspection, others, &(rule_list){0}, err);
    inspection->has_failed = had_failed;
    for (size_t at = 0; inventory && at < inventory->programs.count; at++) {
        struct listed_program *program = &inventory->programs.items[at];
        program->decisions =
            ARENA_ARRAY(inspection->arena, struct decision, program->catalog.cases.count);
        for (size_t i = 0; i < program->catalog.cases.count; i++)
            program->decisions[i].step = STEP_SET;
    }
    return inventory;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct explainer self = {.inspection.wants_deselected = true};
    struct inspection *inspection = &self.inspection;
    const char *json = argument_value(arguments, OPTION_JSON);
    if (arguments->operands.count == 0) {
        error_write(err, "explain needs a PATTERN, such as 'Suite.*'");
        return EXIT_USAGE;
    }
    if (!project_load(arena, arguments, &inspection->project, err) ||
        !inspection_open(inspection, arena, arguments, err))
        return EXIT_USAGE;
    const run_list others = runs_of_other_sets(arena, &inspection->project);
    const struct inventory *own =
        inspection_list(inspection, &inspection->project.runs, &inspection->project.rules, err);
    const struct inventory *rest = own ? list_other_sets(inspection, &others, err) : NULL;
    if (!rest)
        return EXIT_FAILED;
    if (!(self.out = outputs_open(str_or(json, "-"), err)))
        return EXIT_INCOMPLETE;
    cJSON *root = json_add_object(arena, NULL, NULL);
    self.cases = json ? json_add_array(arena, root, "cases") : NULL;
    for (int pass = 0; pass < 2 && self.count == 0; pass++) {
        self.by_substring = pass == 1;
        explain(&self, own, &inspection->project.runs);
        explain(&self, rest, &others);
    }
    if (json)
        json_write(self.out, arena, root);
    int code = inspection_finish(inspection, self.out, err);
    if (code != EXIT_PASSED || self.count > 0)
        return code;
    error_write(err, "no case matches %s", str_join(arena, &arguments->operands, " or "));
    return EXIT_EMPTY;
}

const struct cli_command command_explain = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .usage = "[-t SET] [OPTION...] PATTERN...\n--category TIER [OPTION...] PATTERN...\n[OPTION...] "
             "PATTERN... -- COMMAND...",
    .summary = "Says why each matching case runs or does not",
    .example = "rtest explain -t smoke 'ScanByKey/*.InPlace*'",
    .takes_operands = true,
    .handle = handle,
};
