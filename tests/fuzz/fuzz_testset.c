/* Input: a testset, the exclusion file "skip", and a text with variables. */
#include "harness.h"

#include "testset/expand.h"
#include "testset/rules.h"

static void check_expansion(struct arena *arena, const char *text, const variable_list *variables)
{
    struct error err;
    struct expansion expansion;
    if (expand_variables(arena, text, variables, &expansion, &err))
        REQUIRE(strpbrk(text, "{}") || str_equal(expansion.text, text));

    struct buffer escaped = buffer_new(arena);
    for (const char *at = text; *at; at++)
        buffer_printf(&escaped, "%c%.*s", *at, *at == '{' || *at == '}', at);
    REQUIRE(expand_variables(arena, escaped.data, variables, &expansion, &err));
    REQUIRE(str_equal(expansion.text, text) && expansion.used.count == 0);

    variable_list one = {0};
    VEC_PUSH(arena, &one, (struct variable){.name = "V", .value = text});
    REQUIRE(expand_variables(arena, "{V}", &one, &expansion, &err));
    REQUIRE(str_equal(expansion.text, text));
}

static void check_rules(struct arena *arena, const rule_list *rules, const struct run_spec *run)
{
    struct conditions conditions = {.labels = run->sets};
    rules_for_run(arena, rules, run, &conditions);
    const rule_list held = rules_for_run(arena, rules, run, NULL);
    VEC_EACH (item, &held) {
        const struct rule *rule = *item;
        REQUIRE(rule->reason && rule->pattern_sources.count == rule->patterns.count);
        rule_has_expired(rule);
        /* A pattern matches its own text. */
        struct case_names names = {.program = "p", .type_param = "int"};
        for (size_t i = 0; i < rule->patterns.count && rule_reaches(rule, &names); i++) {
            names.name = rule->patterns.items[i];
            REQUIRE(rule_match(rule, &names) <= i);
        }
    }
}

static void check_set(struct arena *arena, const struct testset *testset, const char *set)
{
    struct error err = {""};
    struct run_choice choice = {0};
    VEC_PUSH(arena, &choice.sets, set);
    run_list runs = {0};
    rule_list rules = {0};
    if (!runs_choose(arena, testset, &choice, "/build", &runs, &err) ||
        !rules_choose(arena, testset, &choice.sets, &rules, &err)) {
        REQUIRE(*err.message);
        return;
    }
    VEC_EACH (run, &runs) {
        REQUIRE(run->name && str_equal(run->command, str_trim(arena, run->command)));
        REQUIRE(run->time_max >= 0 && run->vram_min >= 0);
        run_spec_line_of(run, run->command + strlen(run->command) / 2);
        check_rules(arena, &rules, run);
    }
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    struct error err;
    const char *path = fuzz_file("rtest.xml", fuzz_take(&input));
    fuzz_file("skip", fuzz_take(&input));
    const struct testset *testset = testset_load(arena, path, &err);
    check_expansion(arena, input.data, testset ? &testset->variables : &(variable_list){0});
    if (!testset) {
        REQUIRE(str_starts(err.message, path));
        return;
    }
    VEC_EACH (element, &testset->elements)
        if (strchr(str_or(xml_attribute(*element, "file"), ""), '/'))
            return; /* it would read outside the fuzzer's directory */
    VEC_EACH (set, &testset->sets)
        check_set(arena, testset, *set);
}
