#include "select/select.h"

#include "format/glob.h"

bool selector_narrows(const struct selector *selector)
{
    return selector->filter || selector->exclusions.rules.count > 0;
}

static bool is_named_after_its_case(const struct ctest_test *test)
{
    VEC_EACH (word, &test->command)
        if (strchr(*word, '=') && str_equal(strrchr(*word, '=') + 1, test->name))
            return true;
    return false;
}

void selector_learn_tests(struct arena *arena, struct selector *selector,
                          const ctest_test_list *tests)
{
    if (!selector->filter)
        return;
    struct map names = {0};
    str_list odd = {0};
    VEC_EACH (test, tests) {
        map_put(arena, &names, test->name, (void *)test);
        if (strpbrk(test->name, ":-") && !strchr(test->name, '"') &&
            strstr(selector->filter->text, test->name))
            VEC_PUSH(arena, &odd, test->name);
    }
    if (odd.count > 0)
        selector->filter = filter_compile_option(arena, selector->filter->text, &odd);
    size_t count = 0;
    /* A discovered test has its case's name, and that also names the case in other programs. */
    VEC_EACH (pattern, &selector->filter->positive)
        count += map_get(&names, *pattern) && !is_named_after_its_case(map_get(&names, *pattern));
    selector->filter_takes_tests = count > 0;
    selector->filter_takes_only_tests = count > 0 && count == selector->filter->positive.count;
}

bool select_needs_case_mode(const struct selector *selector, const str_list *ctest_env)
{
    VEC_EACH (rule, &selector->rules)
        if ((*rule)->kind == RULE_EXCLUDE || (*rule)->kind == RULE_KNOWN_FAILURE ||
            rule_limits_cases(*rule) || ((*rule)->split && *(*rule)->split == SPLIT_PROCESS))
            return true;
    return selector->asks_for_case_mode || (ctest_env && frameworks_oversized_filter(ctest_env));
}

/* As filter_accepts, but a test's name stands for its cases too. */
static bool option_accepts(const struct filter *filter, const struct case_names *names,
                           const char **negative)
{
    if (!filter)
        return true;
    size_t position = MIN(glob_set_first(filter->negative_set, names->name),
                          case_names_match_test(names, filter->negative_set));
    bool is_wanted = glob_set_first(filter->positive_set, names->name) != GLOB_NONE ||
                     case_names_match_test(names, filter->positive_set) != GLOB_NONE;
    *negative = is_wanted && position != GLOB_NONE ? filter->negative.items[position] : NULL;
    return is_wanted && position == GLOB_NONE;
}

static struct decision find_exclusion(const struct selector *selector,
                                      const struct case_names *names)
{
    const struct rule *rule = rule_index_next(&selector->exclusions, names, &(size_t){0});
    if (!rule)
        return (struct decision){.step = STEP_NONE};
    size_t position = rule_match(rule, names);
    return (struct decision){STEP_EXCLUDE, rule->patterns.items[position], rule, position};
}

struct decision select_case(const struct selector *selector, const struct selection *selection,
                            const struct test_case *test_case)
{
    const struct program *program = selection->program;
    const char *name = test_case->name;
    const struct case_names names = program_names_of(program, test_case);
    const struct decision excluded = find_exclusion(selector, &names);
    if (excluded.step != STEP_NONE)
        return excluded;
    /* A program that is missing may have held any case. */
    bool must_stay = selection->is_needed || program_is_missing(program);
    const char *pattern = NULL;
    if (!must_stay && !option_accepts(selector->filter, &names, &pattern))
        return (struct decision){.step = STEP_OPTION, .pattern = pattern};
    if (!must_stay && selector->rerun &&
        !rerun_wants(selector->rerun, selector->run, program->name, name) &&
        (program->framework || !rerun_has_failures(selector->rerun, selector->run, program->name)))
        return (struct decision){.step = STEP_RERUN};
    bool disabled =
        (test_case->disabled && !program->request.runs_disabled) || program_is_disabled(program);
    return (struct decision){.step = disabled ? STEP_DISABLED : STEP_NONE};
}

/* Whether names of ctest's tests alone leave all of the program out. */
static bool is_dropped_by_name(const struct selector *selector, const struct selection *selection)
{
    const struct filter *filter = selector->filter;
    const struct case_names names = program_names_of(selection->program, NULL);
    if (!names.test || !selection->program->framework)
        return false;
    bool is_filtered =
        filter && (case_names_match_test(&names, filter->negative_set) != GLOB_NONE ||
                   (selector->filter_takes_only_tests &&
                    case_names_match_test(&names, filter->positive_set) == GLOB_NONE));
    return find_exclusion(selector, &names).step != STEP_NONE ||
           (is_filtered && !selection->is_needed);
}

/* A discovered test names its case, whatever the program would run without a filter. */
static bool command_takes(const struct program *program, const struct test_case *test_case,
                          const char **pattern)
{
    if (test_case->choice == CHOICE_TAKEN && program->kind != PROGRAM_DISCOVERED)
        return true;
    return filter_accepts(program->filter, test_case->name, pattern) &&
           (test_case->choice != CHOICE_LEFT_OUT || program->kind == PROGRAM_DISCOVERED);
}

static bool runs_any(const struct decision *decisions, struct case_range range)
{
    for (size_t i = range.first; i < range.end; i++)
        if (decisions[i].step == STEP_NONE)
            return true;
    return false;
}

/* As with a fixture of ctest's, only an <exclude> may drop a case that a selected one needs. */
static void select_needed(struct catalog *catalog, struct decision *decisions)
{
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH (dependency, &catalog->dependencies) {
            bool is_needed = runs_any(decisions, dependency->dependants);
            for (size_t i = dependency->needed.first; is_needed && i < dependency->needed.end;
                 i++) {
                if ((decisions[i].step != STEP_OPTION && decisions[i].step != STEP_RERUN) ||
                    catalog->cases.items[i].disabled)
                    continue;
                decisions[i] = (struct decision){.step = STEP_NONE};
                changed = true;
            }
        }
    }
    for (size_t i = 0; i < catalog->ties.count; i++) {
        struct test_case *test_case = &catalog->cases.items[i];
        test_case->is_barred = test_case->is_tied && decisions[i].step != STEP_NONE;
    }
}

void select_cases(const struct selector *selector, struct selection *selection)
{
    const struct program *program = selection->program;
    const struct request *request = &program->request;
    struct arena *arena = &selection->arena;
    struct catalog *catalog = &selection->listing.catalog;
    bool is_discovered = program->kind == PROGRAM_DISCOVERED;
    bool has_cases = !selection->listing.is_stand_in;
    struct decision *decisions = ARENA_ARRAY(arena, struct decision, catalog->cases.count);
    size_t runnable = 0;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct test_case *test_case = &catalog->cases.items[i];
        bool is_sharded = has_cases && request->shard_total > 0 &&
                          (!test_case->disabled || request->runs_disabled);
        const char *pattern = NULL;
        if (program->is_deselected ||
            (is_discovered && has_cases && !program_find_discovered(program, test_case->name)))
            decisions[i].step = STEP_CTEST;
        else if (has_cases && !command_takes(program, test_case, &pattern))
            decisions[i] = (struct decision){.step = STEP_FILTER, .pattern = pattern};
        else if (is_sharded && runnable++ % request->shard_total != request->shard_index)
            decisions[i].step = STEP_OWN_SHARD;
        else if (program->kind != PROGRAM_COMMAND || program->framework)
            decisions[i] = select_case(selector, selection, test_case);
    }
    select_needed(catalog, decisions);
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
        return select_may_run(selector, selection) && !is_dropped_by_name(selector, selection);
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
        all.items[i].rules = selector->rules;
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
    VEC_EACH (selection, &all)
        selection->is_dropped_by_name = is_dropped_by_name(selector, selection);
    return all;
}

/* Where a filter cannot spell a pattern, it takes too much rather than too little. */
static void add_positive(struct arena *arena, str_list *positive, const char *pattern, bool *exact)
{
    char *wider = str_copy(arena, pattern);
    for (char *at = wider; (at = strpbrk(at, ":-" GLOB_PLAIN_WILDCARDS));)
        *at = '?';
    *exact &= str_equal(wider, pattern);
    VEC_PUSH(arena, positive, wider);
}

static void add_negatives(struct arena *arena, str_list *negative, const str_list *patterns,
                          bool *exact)
{
    VEC_EACH (pattern, patterns) {
        if (strpbrk(*pattern, ":" GLOB_PLAIN_WILDCARDS))
            *exact = false;
        else
            VEC_PUSH(arena, negative, *pattern);
    }
}

const char *select_as_filter(struct arena *arena, const struct selector *selector,
                             const struct filter *base, const struct program *program, bool *exact)
{
    const struct filter *option = selector->filter;
    const struct case_names names =
        program ? program_names_of(program, NULL) : (struct case_names){0};
    bool takes_all = filter_starts_from_all(option) || selector->filter_takes_only_tests ||
                     case_names_match_test(&names, option->positive_set) != GLOB_NONE;
    str_list positive = {0};
    str_list negative = {0};
    *exact = !selector->rerun && (filter_starts_from_all(base) || takes_all) &&
             (program || takes_all || !selector->filter_takes_tests);
    if (!filter_starts_from_all(base))
        positive = base->positive;
    else if (!takes_all)
        VEC_EACH (pattern, &option->positive)
            add_positive(arena, &positive, *pattern, exact);
    else
        VEC_PUSH(arena, &positive, "*");
    if (base)
        str_list_append(arena, &negative, &base->negative);
    if (option)
        add_negatives(arena, &negative, &option->negative, exact);
    VEC_EACH (entry, &selector->exclusions.rules) {
        const struct rule *rule = *entry;
        bool takes_program = program && rule->program && glob_match(rule->program, program->name);
        /* The entry may still name some of the tests that a discovered program stands for. */
        if (rule->program && program && !takes_program && program->kind != PROGRAM_DISCOVERED)
            continue;
        if (rule->type || rule->tag || (rule->program && !takes_program))
            *exact = false;
        else
            add_negatives(arena, &negative, &rule->patterns, exact);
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
