#include "lint/lint.h"

#include "ctest/category.h"
#include "ctest/tree.h"
#include "format/pattern_quote.h"
#include "model/case_tags.h"
#include "os/fs.h"
#include "os/path.h"

struct checker {
    struct arena *arena;
    struct findings *findings;
    const struct inventory *inventory;
    const struct listed_run *run;
    bool is_complete; /* every test's cases are known */
    const char *directory;
    struct map declarations;
    struct map tests;      /* a name -> its struct ctest_test */
    struct map with_cases; /* the names of the tests that run any */
    const char *script;    /* the first test of a tier whose cases are not seen, or NULL */
    struct category_choices choices;
    str_list tiers; /* the usual ones among those */
};

static struct source_line source_of(const struct checker *self, const char *test)
{
    const struct ctest_declaration *place = test ? map_get(&self->declarations, test) : NULL;
    const char *file =
        place ? place->file : path_join(self->arena, self->run->tree, "CTestTestfile.cmake");
    return (struct source_line){path_inside(file, self->directory), place ? place->line : 1};
}

struct pattern_marker {
    struct arena *arena;
    const str_list *patterns;
    struct map *matched;
};

static void mark_pattern(void *context, size_t position)
{
    const struct pattern_marker *marker = context;
    map_put(marker->arena, marker->matched, marker->patterns->items[position], context);
}

static str_list patterns_of(struct arena *arena, const struct listed_program *program)
{
    str_list patterns = {0};
    if (program->own_filter && !program->is_discovered) {
        const struct filter filter = filter_split(arena, program->own_filter);
        str_list_append(arena, &patterns, &filter.positive);
        str_list_append(arena, &patterns, &filter.negative);
    }
    return patterns;
}

/* Many programs get the same filter, so a pattern need match in only one of those that have it. */
static void check_patterns(const struct checker *self)
{
    struct arena *arena = self->arena;
    struct map settled = {0};
    VEC_EACH (program, &self->inventory->programs) {
        const str_list patterns = patterns_of(arena, program);
        const struct glob_set *set = glob_set_compile(arena, &patterns);
        struct pattern_marker marker = {arena, &patterns, &settled};
        for (size_t i = 0; patterns.count > 0 && i < program->catalog.cases.count; i++)
            glob_set_each(set, program->catalog.cases.items[i].name, mark_pattern, &marker);
    }
    VEC_EACH (program, &self->inventory->programs) {
        const str_list patterns = patterns_of(arena, program);
        VEC_EACH (pattern, &patterns) {
            if (map_get(&settled, *pattern))
                continue;
            map_put(arena, &settled, *pattern, &settled);
            findings_add(self->findings, SEVERITY_WARNING, "unmatched-pattern",
                         source_of(self, program->name), "%s matches no case, in the filter of %s",
                         pattern_quote(arena, *pattern), program->name);
        }
    }
}

/* The test that would run the case if ctest selected it, or NULL. */
static const struct ctest_test *test_running(const struct checker *self,
                                             const struct listed_program *program,
                                             const struct filter *filter, size_t index)
{
    const struct test_case *test_case = &program->catalog.cases.items[index];
    bool is_taken =
        !program->framework || program->is_discovered ||
        (test_case->choice == CHOICE_UNKNOWN ? filter_accepts(filter, test_case->name, NULL)
                                             : test_case->choice == CHOICE_TAKEN);
    const char *name = is_taken ? program->tests[index] : NULL;
    return name ? map_get(&self->tests, name) : NULL;
}

static bool is_in_a_tier(const struct checker *self, const struct ctest_test *test)
{
    VEC_EACH (tier, &self->tiers) {
        if (category_takes((struct category){*tier, NULL}, test))
            return true;
        VEC_EACH (variant, &self->choices.variants)
            if (category_takes((struct category){*tier, *variant}, test))
                return true;
    }
    return false;
}

/* Several tests may share a program, and each run a part of it. The key of a case starts with this.
 */
static const char *key_start(struct arena *arena, const struct listed_program *program)
{
    return program->framework && program->path ? fs_absolute(arena, program->path)
                                               : program->executable;
}

/* Fills `with_cases`, and returns the keys of the cases that some tier runs. */
static struct map find_running_cases(struct checker *self)
{
    struct arena *arena = self->arena;
    struct map running = {0};
    VEC_EACH (program, &self->inventory->programs) {
        const struct filter *filter =
            program->own_filter ? filter_compile(arena, program->own_filter) : NULL;
        const char *start = key_start(arena, program);
        const struct ctest_test *last = NULL;
        bool counts = false;
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            const struct ctest_test *test = test_running(self, program, filter, i);
            if (test && test != last) {
                map_intern(arena, &self->with_cases, test->name);
                counts = !test->disabled && is_in_a_tier(self, test);
                last = test;
                if (counts && !program->framework && !program->is_fixture)
                    self->script = str_or(self->script, test->name);
            }
            if (test && counts)
                map_put(arena, &running,
                        str_concat(arena, start, "\t", program->catalog.cases.items[i].name), self);
        }
    }
    return running;
}

static void check_cases(const struct checker *self, struct map settled)
{
    struct arena *arena = self->arena;
    VEC_EACH (program, &self->inventory->programs) {
        const char *start = key_start(arena, program);
        const char *place = !program->framework ? ""
                            : self->script
                                ? str_format(arena, " of %s, unless a script such as %s does",
                                             program->executable, self->script)
                                : str_concat(arena, " of ", program->executable, "");
        for (size_t i = 0; i < program->catalog.cases.count; i++) {
            const struct test_case *test_case = &program->catalog.cases.items[i];
            const char *key = str_concat(arena, start, "\t", test_case->name);
            if (map_get(&settled, key) || test_case->disabled || program->is_disabled ||
                program->is_fixture || case_tags_match(test_case->tags, "."))
                continue;
            map_put(arena, &settled, key, &settled);
            findings_add(self->findings, SEVERITY_WARNING, "never-run",
                         source_of(self, program->tests[i]), "no tier runs %s%s", test_case->name,
                         place);
        }
    }
}

static void check_category(const struct checker *self, struct category category)
{
    const ctest_test_list *tests = &self->run->tests;
    const char *first = NULL;
    bool runs_cases = false;
    bool is_enabled = false;
    VEC_EACH (test, tests) {
        if (!category_takes(category, test))
            continue;
        first = str_or(first, test->name);
        is_enabled |= !test->disabled;
        runs_cases |= !test->disabled && map_get(&self->with_cases, test->name);
    }
    const str_list lost = category_lost_tests(self->arena, category, tests);
    const char *gpu = category.variant                   ? category.variant
                      : self->choices.variants.count > 0 ? "GPUs without a variant"
                                                         : "every GPU";
    if (!first)
        findings_add(self->findings, SEVERITY_WARNING, "empty-tier",
                     source_of(self, lost.count > 0 ? lost.items[0] : NULL),
                     "the tier %s is empty for %s: it has no %s", category.tier, gpu,
                     lost.count > 0 ? "variant, although the tree has others" : "test");
    else if (is_enabled && !runs_cases && self->is_complete)
        findings_add(self->findings, SEVERITY_WARNING, "empty-tier", source_of(self, first),
                     "the tier %s is empty for %s: its tests select no case", category.tier, gpu);
    for (size_t i = 0; first && i < lost.count; i++)
        findings_add(self->findings, SEVERITY_WARNING, "missing-variant",
                     source_of(self, lost.items[i]),
                     "%s has no variant for %s, so the tier %s does not run it there",
                     lost.items[i], gpu, category.tier);
}

void lint_tree(struct linter *linter, const struct inventory *inventory, const char *directory)
{
    struct arena *arena = linter->findings.arena;
    const struct listed_run *run = &inventory->runs.items[0];
    if (!run->tree)
        return;
    struct checker self = {arena,
                           &linter->findings,
                           inventory,
                           run,
                           !run->has_failed && !run->lacks_deselected,
                           directory,
                           ctest_tree_declarations(arena, run->tree),
                           .choices = category_choices_of(arena, &run->tests)};
    VEC_EACH (test, &run->tests)
        map_put(arena, &self.tests, test->name, test);
    VEC_EACH (tier, &self.choices.tiers)
        if (category_is_usual_tier(*tier))
            VEC_PUSH(arena, &self.tiers, *tier);

    const struct map running = find_running_cases(&self);
    if (self.is_complete)
        check_patterns(&self);
    else if (!run->has_failed)
        findings_add(self.findings, SEVERITY_WARNING, "not-listed", source_of(&self, NULL),
                     "some tests could not be listed, so the tree's patterns were not tried on "
                     "cases; `rtest list --excluded` says why");
    if (self.is_complete && self.tiers.count > 0)
        check_cases(&self, running);
    VEC_EACH (tier, &self.tiers) {
        check_category(&self, (struct category){*tier, NULL});
        VEC_EACH (variant, &self.choices.variants)
            check_category(&self, (struct category){*tier, *variant});
    }
}
