#include "select/select.h"

#include "format/glob.h"

bool selector_narrows(const struct selector *selector)
{
    return selector->filter || rules_have_kind(&selector->rules, RULE_EXCLUDE);
}

bool select_needs_case_mode(const struct selector *selector, const str_list *ctest_env)
{
    VEC_EACH (rule, &selector->rules)
        if ((*rule)->kind != RULE_PROGRAM || ((*rule)->split && *(*rule)->split == SPLIT_PROCESS))
            return true;
    return selector->asks_for_case_mode || (ctest_env && frameworks_oversized_filter(ctest_env));
}

struct decision select_case(const struct selector *selector, const struct selection *selection,
                            const struct test_case *test_case)
{
    const struct program *program = selection->program;
    const char *name = test_case->name;
    VEC_EACH (entry, &selector->rules) {
        const struct rule *rule = *entry;
        size_t position = rule->kind == RULE_EXCLUDE
                              ? rule_match(rule, program->name, name, test_case->type_param)
                              : GLOB_NONE;
        if (position != GLOB_NONE)
            return (struct decision){STEP_EXCLUDE, rule->patterns.items[position], rule, position};
    }
    /* A program that is missing may have held any case. */
    bool must_stay = selection->is_needed || program_is_missing(program);
    const char *pattern = NULL;
    if (!must_stay && !filter_accepts(selector->filter, name, &pattern))
        return (struct decision){.step = STEP_OPTION, .pattern = pattern};
    if (!must_stay && selector->rerun &&
        !rerun_wants(selector->rerun, selector->run, program->name, name))
        return (struct decision){.step = STEP_RERUN};
    bool disabled =
        (test_case->disabled && !program->request.runs_disabled) || program_is_disabled(program);
    return (struct decision){.step = disabled ? STEP_DISABLED : STEP_NONE};
}

static bool *mark_discovered(struct arena *arena, const struct program *program,
                             struct catalog *catalog)
{
    bool *marks = ARENA_ARRAY(arena, bool, catalog->cases.count);
    VEC_EACH (entry, &program->discovered)
        for (size_t at = catalog_find(catalog, entry->case_name); at != CATALOG_NONE;
             at = catalog_next_twin(catalog, at))
            marks[at] = true;
    return marks;
}

void select_cases(const struct selector *selector, struct selection *selection)
{
    const struct program *program = selection->program;
    const struct request *request = &program->request;
    struct arena *arena = &selection->arena;
    struct catalog *catalog = &selection->listing.catalog;
    const bool *in_ctest =
        program->kind == PROGRAM_DISCOVERED ? mark_discovered(arena, program, catalog) : NULL;
    bool has_cases = !selection->listing.is_stand_in;
    struct decision *decisions = ARENA_ARRAY(arena, struct decision, catalog->cases.count);
    size_t runnable = 0;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct test_case *test_case = &catalog->cases.items[i];
        bool is_sharded = has_cases && request->shard_total > 0 &&
                          (!test_case->disabled || request->runs_disabled);
        const char *pattern = NULL;
        if (program->is_deselected || (in_ctest && !in_ctest[i]))
            decisions[i].step = STEP_CTEST;
        else if (has_cases && !filter_accepts(program->filter, test_case->name, &pattern))
            decisions[i] = (struct decision){.step = STEP_FILTER, .pattern = pattern};
        else if (is_sharded && runnable++ % request->shard_total != request->shard_index)
            decisions[i].step = STEP_OWN_SHARD;
        else if (program->kind != PROGRAM_COMMAND || program->framework)
            decisions[i] = select_case(selector, selection, test_case);
    }
    selection->decisions = decisions;
}

bool select_may_run(const struct selector *selector, const struct selection *selection)
{
    return !selection->is_elsewhere &&
           (!selector->rerun || selection->is_needed ||
            rerun_wants(selector->rerun, selector->run, selection->program->name, NULL));
}

static bool needs_its_fixtures(const struct selector *selector, const struct selection *selection)
{
    const struct test_case whole = {.name = selection->program->name};
    if (selection->is_needed || selection->program->framework)
        return select_may_run(selector, selection);
    return select_case(selector, selection, &whole).step == STEP_NONE;
}

void selection_free_decisions(struct selection *selection)
{
    arena_free(&selection->arena);
    selection->decisions = NULL;
}

void selection_free_cases(struct selection *selection)
{
    struct listing *listing = &selection->listing;
    arena_free(&listing->arena);
    *listing = (struct listing){.state = listing->state, .catalog.arena = &listing->arena};
    selection_free_decisions(selection);
}

static void free_cases(void *selection)
{
    selection_free_cases(selection);
}

selection_list selections_create(struct arena *arena, const struct selector *selector,
                                 const program_list *programs)
{
    selection_list all = {ARENA_ARRAY(arena, struct selection, programs->count), programs->count,
                          programs->count};
    for (size_t i = 0; i < all.count; i++) {
        struct listing *listing = &all.items[i].listing;
        all.items[i].program = &programs->items[i];
        listing->catalog.arena = &listing->arena;
        arena_defer(arena, free_cases, &all.items[i]);
    }
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (fixture, &all)
            VEC_EACH (user, &fixture->program->serves)
                if (!fixture->is_needed && needs_its_fixtures(selector, &all.items[*user]))
                    fixture->is_needed = changed = true;
    }
    return all;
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

bool step_is_selected(enum step step)
{
    return step == STEP_NONE || step == STEP_DISABLED;
}

bool step_is_deliberate(enum step step)
{
    return step >= STEP_OWN_SHARD && step <= STEP_SHARD;
}
