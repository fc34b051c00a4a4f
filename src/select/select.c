#include "select/select.h"

#include "format/glob.h"

struct decision select_case(const struct selector *selector, const struct program *program,
                            const struct test_case *test_case, bool is_needed)
{
    const char *name = test_case->name;
    if (selector->rerun)
        rerun_account_for(selector->rerun, selector->run, program->name, name);
    VEC_EACH (entry, &selector->rules) {
        const struct rule *rule = *entry;
        size_t position = rule->kind == RULE_EXCLUDE
                              ? rule_match(rule, program->name, name, test_case->type_param)
                              : GLOB_NONE;
        if (position != GLOB_NONE)
            return (struct decision){STEP_EXCLUDE, rule->patterns.items[position], rule, position};
    }
    const char *pattern = NULL;
    if (!is_needed && !filter_accepts(selector->filter, name, &pattern))
        return (struct decision){.step = STEP_OPTION, .pattern = pattern};
    if (!is_needed && selector->rerun &&
        !rerun_wants(selector->rerun, selector->run, program->name, name))
        return (struct decision){.step = STEP_RERUN};
    bool disabled = (test_case->disabled && !program->request.runs_disabled) ||
                    (program->test && program->test->disabled);
    return (struct decision){.step = disabled ? STEP_DISABLED : STEP_NONE};
}

/* A discovered case that the program no longer has is still selected, and so shows as not run. */
static bool *mark_discovered(struct arena *arena, const struct program *program,
                             struct catalog *catalog)
{
    bool *marks = ARENA_ARRAY(arena, bool, catalog->cases.count + program->discovered.count);
    VEC_EACH (entry, &program->discovered) {
        size_t at = catalog_find(catalog, entry->case_name);
        if (at == CATALOG_NONE)
            at = catalog_add(catalog, (struct test_case){.name = entry->case_name});
        for (; at != CATALOG_NONE; at = catalog_next_twin(catalog, at))
            marks[at] = true;
    }
    return marks;
}

struct decision *select_cases(struct arena *arena, const struct selector *selector,
                              const struct program *program, struct catalog *catalog,
                              bool is_needed)
{
    const bool *in_ctest =
        program->discovered.count ? mark_discovered(arena, program, catalog) : NULL;
    const struct request *request = &program->request;
    struct decision *decisions = ARENA_ARRAY(arena, struct decision, catalog->cases.count);
    size_t runnable = 0;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct test_case *test_case = &catalog->cases.items[i];
        bool is_case = !str_equal(test_case->name, program->name);
        bool counts =
            is_case && request->shard_total > 0 && (!test_case->disabled || request->runs_disabled);
        const char *pattern = NULL;
        if (program->is_deselected || (in_ctest && !in_ctest[i]))
            decisions[i].step = STEP_CTEST;
        else if (is_case && !filter_accepts(program->filter, test_case->name, &pattern))
            decisions[i] = (struct decision){.step = STEP_FILTER, .pattern = pattern};
        else if (counts && runnable++ % request->shard_total != request->shard_index)
            decisions[i].step = STEP_OWN_SHARD;
        else
            decisions[i] = select_case(selector, program, test_case, is_needed);
    }
    return decisions;
}

static bool may_run(const struct selector *selector, const struct program *program)
{
    if (program->framework)
        return !selector->rerun || rerun_wants(selector->rerun, selector->run, program->name, NULL);
    const struct test_case whole = {.name = program->name};
    return select_case(selector, program, &whole, false).step == STEP_NONE;
}

bool *select_needed_fixtures(struct arena *arena, const struct selector *selector,
                             const program_list *programs)
{
    bool *needed = ARENA_ARRAY(arena, bool, programs->count);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (program, programs) {
            VEC_EACH (user, &program->serves) {
                if (!needed[program->position] &&
                    (needed[*user] || may_run(selector, &programs->items[*user])))
                    needed[program->position] = changed = true;
            }
        }
    }
    return needed;
}

const char *select_as_filter(struct arena *arena, const struct selector *selector,
                             const struct filter *base, const char *program, bool *exact)
{
    const struct filter *option = selector->filter;
    str_list positive = {0};
    str_list negative = {0};
    *exact = !selector->rerun && (filter_starts_from_all(base) || filter_starts_from_all(option));
    if (!filter_starts_from_all(base))
        positive = base->positive;
    else if (option)
        positive = option->positive;
    else
        VEC_PUSH(arena, &positive, "*");
    if (base)
        str_list_append(arena, &negative, &base->negative);
    if (option)
        str_list_append(arena, &negative, &option->negative);
    VEC_EACH (entry, &selector->rules) {
        const struct rule *rule = *entry;
        if (rule->kind != RULE_EXCLUDE ||
            (rule->program && program && !glob_match(rule->program, program)))
            continue;
        if (rule->type || (rule->program && !program))
            *exact = false;
        else
            str_list_append(arena, &negative, &rule->patterns);
    }
    return filter_format(arena, &positive, &negative);
}

bool step_is_deliberate(enum step step)
{
    return step >= STEP_OWN_SHARD && step <= STEP_SHARD;
}
