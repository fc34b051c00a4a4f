#include "lint/lint.h"

#include "format/glob.h"
#include "format/pattern_quote.h"
#include "model/case_tags.h"
#include "select/written.h"

/* What one pattern takes in. */
struct pattern_catch {
    const char *any;   /* a case that it matches */
    const char *meant; /* one whose test ends where the text before a final '*' does */
    const char *extra; /* one whose name goes on there */
    const char *test;  /* a ctest test whose name it matches, without taking its cases */
    const struct test_case *typed;
    const char *type_index; /* as it stands in that case's name, such as "/12" */
};

struct matcher {
    struct arena *arena;
    const str_list *patterns;
    const struct glob_set *set;
    struct pattern_catch *catches;
    const char **stems; /* for each pattern with a final '*', the forms that end at a boundary */
    const struct test_case *current;
    const struct framework *framework; /* of that case */
};

enum {
    STEM_FORMS = 3
};

static struct matcher matcher_create(struct arena *arena, const str_list *patterns)
{
    static const char *const endings[STEM_FORMS] = {"", "/*", ".*"};
    struct matcher matcher = {arena,
                              patterns,
                              glob_set_compile(arena, patterns),
                              ARENA_ARRAY(arena, struct pattern_catch, patterns->count),
                              ARENA_ARRAY(arena, const char *, patterns->count *STEM_FORMS),
                              NULL,
                              NULL};
    for (size_t i = 0; i < patterns->count; i++) {
        const char *pattern = patterns->items[i];
        size_t length = strlen(pattern);
        bool names_a_test = length > 1 && pattern[length - 1] == '*' &&
                            str_is_word(pattern[length - 2]) && strpbrk(pattern, "./");
        for (size_t form = 0; names_a_test && form < STEM_FORMS; form++)
            matcher.stems[i * STEM_FORMS + form] =
                str_concat(arena, str_slice(arena, pattern, length - 1), endings[form], "");
    }
    return matcher;
}

static void note_match(void *context, size_t position)
{
    const struct matcher *matcher = context;
    struct pattern_catch *caught = &matcher->catches[position];
    const char *name = matcher->current->name;
    const char *const *stems = &matcher->stems[position * STEM_FORMS];
    caught->any = name;
    if (!caught->typed && matcher->current->type_param) {
        const struct name_parts parts = framework_split_name(matcher->framework, matcher->current);
        caught->typed = matcher->current;
        caught->type_index =
            str_slice(matcher->arena, name + parts.type_index, parts.type_end - parts.type_index);
    }
    if (!stems[0])
        return;
    if (glob_match(stems[0], name) || glob_match(stems[1], name) || glob_match(stems[2], name))
        caught->meant = str_or(caught->meant, name);
    else
        caught->extra = str_or(caught->extra, name);
}

/* Returns whether the run's cases are all known. `rule` is NULL for the command's own filter. */
static bool match_run(struct matcher *matcher, const struct inventory *inventory, size_t run,
                      const struct rule *rule)
{
    bool has_cases = false;
    VEC_EACH (program, &inventory->programs) {
        if (program->run != run || !(program->framework || (rule && program->tests)))
            continue;
        has_cases = true;
        matcher->framework = program->framework;
        VEC_EACH (test_case, &program->catalog.cases) {
            matcher->current = test_case;
            const struct case_names names = program_names_of(&program->likeness, test_case);
            if (rule && !rule_reaches(rule, &names))
                continue;
            glob_set_each(matcher->set, test_case->name, note_match, matcher);
            size_t by_test = rule ? case_names_match_test(&names, matcher->set) : GLOB_NONE;
            if (by_test != GLOB_NONE)
                note_match(matcher, by_test);
            size_t by_glob = rule ? rule_find_test_glob(rule, &names) : GLOB_NONE;
            if (by_glob != GLOB_NONE)
                matcher->catches[by_glob].test = names.test;
        }
    }
    return has_cases && !inventory->runs.items[run].has_failed;
}

/* Whether the pattern spells the start of a numeric type index, as "Suite/12*" does of "/12". */
static bool has_type_index(const char *pattern, const char *index)
{
    for (const char *at = pattern; *index && (at = strchr(at, *index)); at++) {
        size_t digits = strspn(at + 1, DIGITS);
        const char *dot = strchr(pattern, '.');
        if (digits > 0 && (!dot || at < dot) && strncmp(index, at, digits + 1) == 0)
            return true;
    }
    return false;
}

static void report_catches(struct findings *findings, const struct matcher *matcher,
                           const struct source_line *sources, bool is_complete, bool drops)
{
    for (size_t i = 0; i < matcher->patterns->count; i++) {
        const char *pattern = pattern_quote(findings->arena, matcher->patterns->items[i]);
        const struct pattern_catch *caught = &matcher->catches[i];
        if (!caught->any && is_complete)
            findings_add(findings, SEVERITY_WARNING, "unmatched-pattern", sources[i],
                         "%s matches no case%s", pattern,
                         caught->test ? str_concat(findings->arena,
                                                   "; a glob on the name of the ctest test ",
                                                   caught->test, " belongs in program=")
                                      : "");
        if (drops && caught->meant && caught->extra)
            findings_add(findings, SEVERITY_WARNING, "greedy-pattern", sources[i],
                         "the final '*' of %s catches %s as well as %s", pattern, caught->extra,
                         caught->meant);
        if (drops && caught->typed && has_type_index(pattern, caught->type_index))
            findings_add(findings, SEVERITY_WARNING, "type-index", sources[i],
                         "%s names a type by its position, now %s; type=\"...\" on the entry would "
                         "survive a change to the list",
                         pattern, caught->typed->type_param);
    }
}

static void check_ignored_filter(struct linter *linter, const struct inventory *inventory,
                                 size_t run)
{
    const struct lint_run *entry = &linter->runs.items[run];
    VEC_EACH (program, &inventory->programs) {
        const char *variable = program->framework ? program->framework->filter_variable : NULL;
        if (program->run != run || !program->tests || !variable)
            continue;
        const struct source_line source =
            lint_source(linter, run_spec_line_of(&entry->spec, variable));
        if (program->own_filter)
            findings_add(&linter->findings, SEVERITY_WARNING, "ignored-filter", source,
                         "the test %s sets its own filter, so %s does not apply to it",
                         program->name, variable);
        else if (program->is_discovered && program->framework->discovery)
            findings_add(
                &linter->findings, SEVERITY_WARNING, "ignored-filter", source,
                "ctest ignores %s for the tests that %s made of %s; only case mode applies "
                "it, so use <exclude>",
                variable, program->framework->discovery->function, program->name);
    }
}

static void check_command(struct linter *linter, const struct inventory *inventory, size_t run)
{
    struct arena *arena = linter->findings.arena;
    const struct written_selection written = written_selection_of(
        arena, linter->testset, &linter->runs.items[run].spec, &(rule_list){0});
    const struct pattern_list *lists[] = {&written.positive, &written.negative};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        struct matcher matcher = matcher_create(arena, &lists[i]->texts);
        bool is_complete = lists[i]->texts.count > 0 && match_run(&matcher, inventory, run, NULL);
        report_catches(&linter->findings, &matcher, lists[i]->sources.items, is_complete,
                       lists[i] == &written.negative);
    }
    if (written.filters.count > 0)
        check_ignored_filter(linter, inventory, run);
}

static bool names_any_program(const struct rule *rule, const struct inventory *inventory)
{
    VEC_EACH (program, &inventory->programs) {
        if (rule_names_program(rule, program->name, program->executable))
            return true;
        for (size_t i = 0; program->is_discovered && i < program->catalog.cases.count; i++)
            if (rule_names_program(rule, program->tests[i], NULL))
                return true;
    }
    return false;
}

static bool has_results(const struct rule *entry, const struct listed_program *program)
{
    return entry->results.count > 0 && program->tests && !program->framework &&
           rule_names_program(entry, program->name, program->executable);
}

/* Whether the rule may mean cases that only the files of a test show, once that has run. */
static bool may_mean_results(const struct linter *linter, const struct inventory *inventory,
                             const struct rule *rule)
{
    VEC_EACH (entry, &linter->rules)
        VEC_EACH (program, &inventory->programs)
            if (rule->kind == RULE_KNOWN_FAILURE && has_results(*entry, program) &&
                (!rule->program || glob_match(rule->program, program->name)))
                return true;
    return false;
}

static void check_results(struct linter *linter, const struct inventory *inventory,
                          const struct rule *rule)
{
    VEC_EACH (program, &inventory->programs)
        if (has_results(rule, program))
            return;
    findings_add(&linter->findings, SEVERITY_WARNING, "ignored-element", rule->source,
                 "%s matches no ctest test without cases, so its results are not read; for a "
                 "script, put results on its <run>",
                 rule->program);
}

static void check_rule(struct linter *linter, const struct inventory *inventory,
                       const struct rule *rule, bool has_all_sets)
{
    struct matcher matcher = matcher_create(linter->findings.arena, &rule->patterns);
    bool any_listed = false;
    bool any_failed = false;
    for (size_t run = 0; run < linter->runs.count; run++) {
        VEC_EACH (own, &linter->runs.items[run].rules) {
            any_listed |= *own == rule && match_run(&matcher, inventory, run, rule);
            any_failed |= *own == rule && inventory->runs.items[run].has_failed;
        }
    }
    /* Under another `when`, such as on another GPU, the program may have other cases. */
    bool is_complete = any_listed && !any_failed && (has_all_sets || rule->sets.count == 1);
    if (rule->kind == RULE_PROGRAM && has_all_sets && !any_failed && rule->when.count == 0 &&
        !names_any_program(rule, inventory))
        findings_add(&linter->findings, SEVERITY_WARNING, "unmatched-pattern", rule->source,
                     "%s matches no program", rule->program);
    else if (rule->results.count > 0 && has_all_sets && !any_failed && rule->when.count == 0)
        check_results(linter, inventory, rule);
    report_catches(
        &linter->findings, &matcher, rule->pattern_sources.items,
        is_complete && rule->when.count == 0 && !may_mean_results(linter, inventory, rule), true);
}

static void check_never_run(struct linter *linter, const struct inventory *inventory)
{
    struct arena *arena = linter->findings.arena;
    struct map running = {0};
    for (int is_reporting = 0; is_reporting < 2; is_reporting++) {
        VEC_EACH (program, &inventory->programs) {
            for (size_t i = 0; i < program->catalog.cases.count; i++) {
                const struct test_case *test_case = &program->catalog.cases.items[i];
                bool runs = decision_runs(&program->decisions[i]) || test_case->disabled ||
                            program->is_disabled || case_tags_match(test_case->tags, ".");
                /* Several ctest tests may share a program and each run a part of it. */
                const char *key = str_concat(arena, program->executable, "\t", test_case->name);
                if (!is_reporting && runs)
                    map_put(arena, &running, key, &running);
                if (!is_reporting || map_get(&running, key))
                    continue;
                map_put(arena, &running, key, &running);
                const struct run_spec *run = &linter->runs.items[program->run].spec;
                const struct explanation why =
                    inventory_explain(arena, linter->testset, run, program, i);
                findings_add(&linter->findings, SEVERITY_WARNING, "never-run",
                             why.source.file ? why.source : lint_source(linter, run->element->line),
                             "no set runs %s of %s; in %s, %s", test_case->name, program->name,
                             run->sets.items[0], why.text);
            }
        }
    }
}

void lint_cases(struct linter *linter, const struct inventory *inventory, bool has_all_sets)
{
    has_all_sets = has_all_sets && !linter->has_unreadable_run;
    bool any_failed = false;
    for (size_t run = 0; run < linter->runs.count; run++) {
        check_command(linter, inventory, run);
        if (!inventory->runs.items[run].has_failed)
            continue;
        any_failed = true;
        const struct run_spec *spec = &linter->runs.items[run].spec;
        findings_add(&linter->findings, SEVERITY_WARNING, "not-listed",
                     lint_source(linter, spec->element->line),
                     "run '%s' could not be listed, so its patterns were not all tried on cases; "
                     "`rtest list` says why",
                     spec->name);
    }
    VEC_EACH (rule, &linter->rules)
        check_rule(linter, inventory, *rule, has_all_sets);
    if (has_all_sets && !any_failed)
        check_never_run(linter, inventory);
}
