#include "plan/test_results.h"

#include "base/path.h"
#include "format/glob.h"

/* One pattern of one test, as an absolute path. */
struct claim {
    const char *pattern;
    struct program *program;
};

const struct rule *test_results_entry(const struct plan *plan, const struct program *program)
{
    const str_list *argv = &program->launch.argv;
    return rules_find_results(&plan->selector.rules, program->test ? program->test->name : NULL,
                              argv->count > 0 ? argv->items[0] : NULL);
}

/* Where the test as a whole is expected to fail, the failures in its files must not count. */
static bool can_give_results(const struct plan *plan, const struct program *program)
{
    const struct case_names names = program_names_of(program, NULL);
    return program->test && !program->framework && !program_is_disabled(program) &&
           !ctest_test_replaces_status(program->test) && !excuses_declare(&plan->excuses, &names);
}

static void lock(struct arena *arena, struct program *program, const char *pattern)
{
    const char *name = str_concat(arena, "the results ", pattern, "");
    program->shares_results = true;
    if (str_list_has(&program->test->locks, name))
        return;
    struct ctest_test *test = arena_copy(arena, program->test, sizeof *test);
    test->locks = str_list_copy(arena, &test->locks);
    VEC_PUSH(arena, &test->locks, name);
    test->shares = str_concat(arena, test->shares, " ", name);
    program->test = test;
}

void test_results_assign(const struct plan *plan, const program_list *programs)
{
    struct arena *arena = plan->arena;
    VEC(struct claim) claims = {0};
    struct map first_claimants = {0};
    VEC_EACH (program, programs) {
        const struct rule *entry = test_results_entry(plan, program);
        if (entry && can_give_results(plan, program))
            program->results = entry->results;
        VEC_EACH (pattern, &program->results)
            VEC_PUSH(arena, &claims,
                     (struct claim){path_join(arena, program->test->directory, *pattern), program});
    }
    VEC_EACH (wide, &claims) {
        if ((*map_counter(arena, &first_claimants, wide->pattern))++ > 0)
            continue;
        VEC_EACH (claim, &claims) {
            if (claim->program == wide->program || !glob_match(wide->pattern, claim->pattern))
                continue;
            lock(arena, wide->program, wide->pattern);
            lock(arena, claim->program, wide->pattern);
        }
    }
}

void test_results_drop_shared(const program_list *programs)
{
    VEC_EACH (program, programs)
        if (program->shares_results)
            program->results = (str_list){0};
}
