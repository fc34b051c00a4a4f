#include "testset/rule_index.h"

struct rule_index rule_index_create(struct arena *arena, const rule_list *rules,
                                    enum rule_kind kind)
{
    struct rule_index index = {.rules = rules_of_kind(arena, rules, kind)};
    str_list patterns = {0};
    for (size_t owner = 0; owner < index.rules.count; owner++) {
        VEC_EACH (pattern, &index.rules.items[owner]->patterns) {
            VEC_PUSH(arena, &patterns, *pattern);
            VEC_PUSH(arena, &index.owners, owner);
        }
    }
    index.patterns =
        index.rules.count == 1 ? index.rules.items[0]->matcher : glob_set_compile(arena, &patterns);
    return index;
}

struct search {
    const struct rule_index *index;
    const struct case_names *names;
    size_t from;
    size_t found;
};

/* A matching pattern only makes its entry a candidate, since the entry has other conditions. */
static void consider(void *context, size_t pattern)
{
    struct search *search = context;
    size_t owner = search->index->owners.items[pattern];
    if (owner >= search->from && owner < search->found &&
        rule_match(search->index->rules.items[owner], search->names) != GLOB_NONE)
        search->found = owner;
}

const struct rule *rule_index_next(const struct rule_index *index, const struct case_names *names,
                                   size_t *cursor)
{
    struct search search = {index, names, *cursor, index->rules.count};
    if (*cursor >= index->rules.count)
        return NULL;
    if (names->name)
        glob_set_each(index->patterns, names->name, consider, &search);
    if (names->test)
        glob_set_each(index->patterns, names->test, consider, &search);
    *cursor = search.found + 1;
    return search.found < index->rules.count ? index->rules.items[search.found] : NULL;
}
