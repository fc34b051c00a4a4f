#include "plan/test_results.h"

#include "format/glob.h"
#include "os/fs.h"
#include "os/path.h"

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
    return !program->framework && !program_is_disabled(program) &&
           !ctest_test_replaces_status(program->test) && !excuses_declare(&plan->excuses, &names);
}

static void lock(struct arena *arena, struct program *program, const char *pattern)
{
    const char *name = str_concat(arena, "the results ", pattern, "");
    struct ctest_test *test = arena_copy(arena, program->test, sizeof *test);
    test->locks = str_list_copy(arena, &test->locks);
    VEC_PUSH(arena, &test->locks, name);
    test->shares = str_concat(arena, test->shares, " ", name);
    program->test = test;
}

static void lock_own_reports(struct arena *arena, const program_list *programs)
{
    struct map writers = {0};
    struct map needed = {0};
    VEC_EACH (program, programs) {
        const char *path = program->request.other_report;
        if (!path || program_is_disabled(program))
            continue;
        ++*map_counter(arena, &writers, path);
        if (program->request.needs_other_report && !program_is_judged_whole(program))
            map_intern(arena, &needed, path);
    }
    VEC_EACH (program, programs) {
        const char *path = program->request.other_report;
        program->shares_own_report =
            path && map_get(&needed, path) && *map_counter(arena, &writers, path) > 1;
        if (program->shares_own_report)
            lock(arena, program, path);
    }
}

void test_results_assign(const struct plan *plan, const program_list *programs)
{
    struct arena *arena = plan->arena;
    VEC(struct claim) claims = {0};
    struct map seen = {0};
    VEC_EACH (program, programs) {
        const struct rule *entry = test_results_entry(plan, program);
        if (!entry || !program->test)
            continue;
        if (can_give_results(plan, program))
            program->results = entry->results;
        /* A test whose files are not read still writes them. */
        VEC_EACH (pattern, &entry->results)
            VEC_PUSH(arena, &claims,
                     (struct claim){path_join(arena, program->test->directory, *pattern), program});
    }
    VEC_EACH (wide, &claims) {
        if ((*map_counter(arena, &seen, wide->pattern))++ > 0)
            continue;
        struct arena scratch = {0};
        VEC(struct program *) writers = {0};
        bool is_read = false;
        VEC_EACH (claim, &claims) {
            if (!glob_match(wide->pattern, claim->pattern) ||
                (writers.count > 0 && *VEC_LAST(&writers) == claim->program))
                continue;
            VEC_PUSH(&scratch, &writers, claim->program);
            is_read |= claim->program->results.count > 0;
        }
        for (size_t i = 0; is_read && writers.count > 1 && i < writers.count; i++) {
            writers.items[i]->shares_results = writers.items[i]->results.count > 0;
            lock(arena, writers.items[i], wide->pattern);
        }
        arena_free(&scratch);
    }
    lock_own_reports(arena, programs);
}

void test_results_drop_shared(const program_list *programs)
{
    VEC_EACH (program, programs)
        if (program->shares_results)
            program->results = (str_list){0};
}

void test_results_clear_own_report(const struct program *program, bool is_listed)
{
    const char *path = program->request.other_report;
    if (path && program->request.needs_other_report && program->framework &&
        (is_listed || !program->framework->is_embeddable) && fs_is_file(path) && !fs_is_link(path))
        fs_remove(path);
}
