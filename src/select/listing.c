#include "select/listing.h"

#include "framework/spelling.h"

void listing_add_known_cases(struct listing *listing, const struct program *program, bool as_one)
{
    struct catalog *catalog = &listing->catalog;
    VEC_EACH (entry, &program->discovered)
        if (!entry->is_glob && catalog_find(catalog, entry->case_name) == CATALOG_NONE)
            catalog_add(catalog, (struct test_case){.name = entry->case_name});
    if (as_one && catalog->cases.count == 0) {
        catalog_add(catalog, (struct test_case){
                                 .name = str_or(program_test_of(program, NULL), program->name)});
        listing->is_stand_in = true;
    }
}

static void index_spellings(struct listing *listing)
{
    struct arena *arena = &listing->arena;
    for (size_t i = 0; i < listing->catalog.cases.count; i++) {
        const struct test_case *test_case = &listing->catalog.cases.items[i];
        const char *key = spelling_fold(arena, test_case->name + test_case->suite);
        if (!map_get(&listing->by_spelling, key))
            map_put(arena, &listing->by_spelling, key, ARENA_NEW(arena, index_list));
        VEC_PUSH(arena, (index_list *)map_get(&listing->by_spelling, key), i);
    }
}

/* A case that is spelled just so is the one that is meant, although its twins would run too. */
static index_list find_named(struct arena *arena, const struct listing *source, const char *name)
{
    const index_list *similar = map_get(&source->by_spelling, spelling_fold(arena, name));
    index_list exact = {0};
    if (!similar)
        return exact;
    VEC_EACH (position, similar) {
        const struct test_case *test_case = &source->catalog.cases.items[*position];
        if (str_equal(test_case->name + test_case->suite, name))
            VEC_PUSH(arena, &exact, *position);
    }
    return exact.count > 0 ? exact : *similar;
}

void listing_match_discovered(struct listing *listing, const struct program *program,
                              struct listing *source)
{
    struct tests_by_case *tests = program->tests_by_case;
    struct arena scratch = {0};
    if (program->discovered.count > 0 && source->by_spelling.count == 0)
        index_spellings(source);
    VEC_EACH (entry, &program->discovered) {
        const index_list named = find_named(&scratch, source, entry->case_name);
        if (named.count == 0)
            catalog_add(&listing->catalog, (struct test_case){.name = entry->case_name,
                                                              .is_absent = true,
                                                              .choice = CHOICE_LEFT_OUT});
        VEC_EACH (position, &named) {
            struct test_case test_case = source->catalog.cases.items[*position];
            if (!map_get(&tests->map, test_case.name))
                map_put(tests->arena, &tests->map, str_copy(tests->arena, test_case.name),
                        (void *)entry);
            test_case.choice = CHOICE_LEFT_OUT;
            if (listing != source)
                catalog_add(&listing->catalog, test_case);
        }
    }
    arena_free(&scratch);
}
