#include "format/glob_reduce.h"

#include "base/map.h"
#include "format/glob.h"

struct search {
    const str_list *patterns;
    struct redundancy *found;
    size_t own;
};

/* Of two patterns that cover each other, such as "a*" and "a**", the first stays. */
static void consider(void *context, size_t other)
{
    const struct search *search = context;
    const char *const *patterns = search->patterns->items;
    size_t own = search->own;
    if (other == own || search->found[other].is_duplicate ||
        !glob_covers(patterns[other], patterns[own]) ||
        (other > own && glob_covers(patterns[own], patterns[other])))
        return;
    search->found[own].by = MIN(search->found[own].by, other);
}

struct redundancy *glob_reduce(struct arena *arena, const str_list *patterns)
{
    struct arena scratch = {0};
    struct search search = {patterns, ARENA_ARRAY(arena, struct redundancy, patterns->count), 0};
    struct map firsts = {0};
    for (size_t i = 0; i < patterns->count; i++) {
        size_t *first = map_counter(&scratch, &firsts, patterns->items[i]);
        search.found[i] = (struct redundancy){*first ? *first - 1 : GLOB_NONE, *first > 0};
        *first = *first ? *first : i + 1;
    }
    /* A pattern that covers another also matches it as a text, which narrows the search. */
    const struct glob_set *set = glob_set_compile(&scratch, patterns);
    for (; search.own < patterns->count; search.own++)
        if (!search.found[search.own].is_duplicate)
            glob_set_each(set, patterns->items[search.own], consider, &search);
    arena_free(&scratch);
    return search.found;
}

str_list glob_minimal(struct arena *arena, const str_list *patterns)
{
    const struct redundancy *found = glob_reduce(arena, patterns);
    str_list kept = {0};
    for (size_t i = 0; i < patterns->count; i++)
        if (found[i].by == GLOB_NONE)
            VEC_PUSH(arena, &kept, patterns->items[i]);
    str_list_sort(&kept);
    return kept;
}
