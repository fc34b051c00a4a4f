#include "lint/lint.h"

#include "base/number.h"
#include "base/suggest.h"
#include "testset/projects.h"

#define RULE_ATTRIBUTES "sets file reason when until program type tag"

static const struct {
    const char *name;
    const char *attributes;
} vocabulary[] = {
    {"testset", "failure-regex directory"},
    {"fileversion", ""},
    {"var", "name value"},
    {"test", "sets overlap"},
    {"emulation", "sets overlap"},
    {"run", "name time_max vram_min failure-regex shell results allow-empty project split jobs "
            "devices shard framework launcher"},
    {"always", ""},
    {"env", "name"},
    {"exclude", RULE_ATTRIBUTES},
    {"known-failure", RULE_ATTRIBUTES " status message intermittent"},
    {"limits", RULE_ATTRIBUTES " case-timeout retries list-timeout"},
    {"program", "name sets when reason until framework split results reuse"},
    {"out-of-memory", "message sets when reason until"},
    {"project", "name paths needs"},
    {"ignore-changes", ""},
};

struct source_line lint_source(const struct linter *linter, int line)
{
    return (struct source_line){linter->testset->path, line};
}

static str_list element_names(struct arena *arena)
{
    str_list names = {0};
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++)
        VEC_PUSH(arena, &names, vocabulary[i].name);
    return names;
}

static bool has_name(const str_list *names, const char *name)
{
    VEC_EACH (known, names)
        if (str_equal_names(*known, name))
            return true;
    return false;
}

/* An attribute that is no slip of the pen may be meant for another element. */
static const char *suggest_attribute(struct arena *arena, const char *name, const str_list *own)
{
    const char *near = suggest(arena, name, own);
    for (int is_exact = 1; is_exact >= 0 && !*near; is_exact--) {
        for (size_t i = 0; i < COUNT_OF(vocabulary); i++) {
            const str_list others = str_split(arena, vocabulary[i].attributes, " ");
            VEC_EACH (other, &others)
                if (is_exact ? str_equal_names(*other, name)
                             : *suggest(arena, name, &(str_list){other, 1, 1}))
                    return str_format(arena, "; did you mean <%s %s>?", vocabulary[i].name, *other);
        }
    }
    return near;
}

static void check_attributes(struct linter *linter, const struct xml_element *element)
{
    struct arena *arena = linter->findings.arena;
    for (size_t i = 0; i < COUNT_OF(vocabulary); i++) {
        if (!str_equal(element->name, vocabulary[i].name))
            continue;
        const str_list names = str_split(arena, vocabulary[i].attributes, " ");
        /* One with a colon is another tool's, such as a schema's location. */
        VEC_EACH (attribute, &element->attributes)
            if (!strchr(attribute->name, ':') && !has_name(&names, attribute->name))
                findings_add(&linter->findings, SEVERITY_WARNING, "unknown-attribute",
                             lint_source(linter, element->line), "<%s> has no attribute '%s'%s",
                             element->name, attribute->name,
                             suggest_attribute(arena, attribute->name, &names));
    }
}

static void check_element(struct linter *linter, const struct xml_element *element)
{
    struct findings *findings = &linter->findings;
    const struct source_line source = lint_source(linter, element->line);
    const str_list names = element_names(findings->arena);
    check_attributes(linter, element);
    if (!str_list_has(&names, element->name))
        findings_add(findings, SEVERITY_WARNING, "unknown-element", source,
                     "<%s> is unknown, and ignored%s", element->name,
                     suggest(findings->arena, element->name, &names));
    else if (str_equal(element->name, "env"))
        findings_add(findings, SEVERITY_WARNING, "ignored-element", source,
                     "<env> has no effect; put %s=VALUE in front of the command",
                     str_or(xml_attribute(element, "name"), "NAME"));
    else if (str_equal(element->name, "var") && !xml_attribute(element, "name"))
        findings_add(findings, SEVERITY_WARNING, "ignored-element", source, "<var> has no name");
    else if (str_equal(element->name, "run") &&
             testset_sets_of(findings->arena, testset_block_of(element)).count == 0)
        findings_add(findings, SEVERITY_WARNING, "ignored-element", source,
                     "this <run> is in no set, so it never runs");
}

static void check_variables(struct linter *linter)
{
    struct findings *findings = &linter->findings;
    const struct testset *testset = linter->testset;
    struct map last = {0};
    VEC_EACH (variable, &testset->variables)
        map_put(findings->arena, &last, variable->name, variable);
    VEC_EACH (variable, &testset->variables) {
        const struct variable *winner = map_get(&last, variable->name);
        const char *use = str_concat(findings->arena, "{", variable->name, "}");
        bool is_used = false;
        VEC_EACH (element, &testset->elements)
            is_used =
                is_used || (!str_equal((*element)->name, "var") && strstr((*element)->text, use));
        if (winner != variable)
            findings_add(
                findings, SEVERITY_WARNING, "unused-variable", lint_source(linter, variable->line),
                "%s is defined again on line %d, which wins", variable->name, winner->line);
        else if (!is_used)
            findings_add(findings, SEVERITY_WARNING, "unused-variable",
                         lint_source(linter, variable->line), "no command uses %s", use);
    }
}

/* The readers' errors have the form "file:line: cause". */
static void add_reader_error(struct linter *linter, const char *code, const char *message, int line)
{
    struct source_line source = lint_source(linter, line);
    for (const char *colon = message; (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, DIGITS);
        if (digits > 0 && str_starts(colon + 1 + digits, ": ")) {
            source = (struct source_line){
                str_slice(linter->findings.arena, message, (size_t)(colon - message)),
                number_leading(colon + 1)};
            message = colon + digits + strlen(":: ");
            break;
        }
    }
    findings_add(&linter->findings, SEVERITY_ERROR, code, source, "%s", message);
}

static void check_sets(struct linter *linter, const struct xml_element *entry)
{
    struct findings *findings = &linter->findings;
    const str_list sets = testset_sets_of(findings->arena, entry);
    VEC_EACH (set, &sets)
        if (!str_list_has(&linter->testset->sets, *set))
            findings_add(findings, SEVERITY_ERROR, "unknown-set", lint_source(linter, entry->line),
                         "there is no set '%s'%s", *set,
                         suggest(findings->arena, *set, &linter->testset->sets));
}

static void read_rule(struct linter *linter, const struct xml_element *element)
{
    struct findings *findings = &linter->findings;
    struct error err;
    const struct rule *rule = rule_read(findings->arena, linter->testset, element, &err);
    if (!rule) {
        linter->has_unreadable_rule = true;
        add_reader_error(linter, "invalid-entry", err.message, element->line);
        return;
    }
    VEC_PUSH(findings->arena, &linter->rules, rule);
    if (rule_has_expired(rule))
        findings_add(findings, SEVERITY_ERROR, "expired", rule->source,
                     "this <%s> expired on %s (%s)", element->name, rule->until, rule->reason);
    check_sets(linter, element);
}

static void read_set(struct linter *linter, const char *set, const variable_list *arguments,
                     const char *directory)
{
    struct arena *arena = linter->findings.arena;
    int first_line = 0;
    bool has_runs = false;
    VEC_EACH (element, &linter->testset->elements) {
        str_list sets = testset_sets_of(arena, testset_block_of(*element));
        if (!str_list_has(&sets, set))
            continue;
        first_line = first_line ? first_line : (*element)->line;
        if (!str_equal((*element)->name, "run"))
            continue;
        has_runs = true;
        struct lint_run run;
        struct error err;
        if (!run_spec_read(arena, linter->testset, *element, arguments, directory, &run.spec,
                           &err)) {
            add_reader_error(linter,
                             run.spec.has_unknown_variable ? "undefined-variable" : "invalid-run",
                             err.message, (*element)->line);
            linter->has_unreadable_run = true;
            continue;
        }
        VEC_PUSH(arena, &run.spec.sets, set);
        run.rules = rules_for_run(arena, &linter->rules, &run.spec, NULL);
        VEC_PUSH(arena, &linter->runs, run);
    }
    if (!has_runs)
        findings_add(&linter->findings, SEVERITY_WARNING, "empty-set",
                     lint_source(linter, first_line), "the set '%s' has no runs", set);
}

static void check_projects(struct linter *linter)
{
    struct arena *arena = linter->findings.arena;
    struct project_map map;
    struct error err;
    if (!projects_read(arena, linter->testset, &map, &err)) {
        add_reader_error(linter, "invalid-project", err.message, linter->testset->root->line);
        return;
    }
    VEC_EACH (element, &linter->testset->elements) {
        const char *name = xml_attribute(*element, "project");
        if (name && str_equal((*element)->name, "run") &&
            !projects_check_name(arena, &map, name, &err))
            add_reader_error(linter, "unknown-project", err.message, (*element)->line);
    }
}

void lint_structure(struct linter *linter, const str_list *sets, const variable_list *arguments,
                    const char *directory)
{
    VEC_EACH (element, &linter->testset->elements) {
        check_element(linter, *element);
        if (rule_is_element(*element))
            read_rule(linter, *element);
    }
    check_variables(linter);
    check_projects(linter);
    VEC_EACH (set, sets)
        read_set(linter, *set, arguments, directory);
    if (linter->testset->sets.count == 0)
        findings_add(&linter->findings, SEVERITY_WARNING, "empty-set",
                     lint_source(linter, linter->testset->root->line), "the testset has no sets");
}

/* Other tools may keep elements of their own in a testset, so only near misses count. */
static void check_mistyped_children(struct linter *linter, const struct xml_element *parent)
{
    struct arena *arena = linter->findings.arena;
    const str_list names = element_names(arena);
    VEC_EACH (child, &parent->children)
        if (!str_list_has(&names, (*child)->name) && *suggest(arena, (*child)->name, &names))
            check_element(linter, *child);
}

void lint_chosen(struct arena *arena, const struct testset *testset, const run_list *runs,
                 const rule_list *rules, const struct conditions *conditions, str_list *warnings)
{
    struct linter linter = {.testset = testset, .findings.arena = arena};
    VEC_EACH (run, runs) {
        for (const struct xml_element *at = run->element; at; at = at->parent) {
            check_attributes(&linter, at);
            check_mistyped_children(&linter, at);
        }
        const rule_list holding = rules_for_run(arena, rules, run, conditions);
        VEC_EACH (rule, &holding)
            check_attributes(&linter, (*rule)->element);
    }
    /* No job uses an entry whose set is mistyped, and this one may have been meant. */
    VEC_EACH (element, &testset->elements)
        if (rule_is_element(*element))
            check_sets(&linter, *element);
    findings_sort(&linter.findings);
    VEC_EACH (finding, &linter.findings.all)
        VEC_PUSH(arena, warnings,
                 str_format(arena, "%s:%d: %s", finding->source.file, finding->source.line,
                            finding->message));
}

void lint_take_command(struct linter *linter, struct run_spec run)
{
    struct arena *arena = linter->findings.arena;
    const struct xml_element element = {"run", 1, .text = run.command};
    run.element = arena_copy(arena, &element, sizeof element);
    const struct testset testset = {"command", .root = run.element};
    linter->testset = arena_copy(arena, &testset, sizeof testset);
    VEC_PUSH(arena, &run.sets, "command");
    VEC_PUSH(arena, &linter->runs, (struct lint_run){.spec = run});
}
