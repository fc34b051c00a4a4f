#include "framework/gtest/filter.h"

#include <math.h>

#include "format/filter.h"

/* What GoogleTest spends, in nanoseconds. It copies the whole filter for each case that runs, and
 * tries each wildcard pattern on each case that it has. */
static const double COST_TO_PARSE_PATTERN = 1000;
static const double COST_TO_COPY_PATTERN = 10;
static const double COST_TO_TRY_WILDCARD = 25;

/* Names are sorted, so a range of them that shares a prefix is a subtree of their trie. Each range
 * is covered in the cheapest of three ways: by exact names, by its sub-ranges, or by "prefix*" with
 * the unwanted names among them negated. */
struct builder {
    struct arena *arena;
    const char **names;
    uint32_t *wanted_before; /* how many of the names before each are wanted */
    bool is_brief;           /* a pattern costs its length */
    double name_cost;
    double wildcard_cost;
    str_list patterns[2]; /* negative, positive */
};

struct range {
    size_t first;
    size_t end;
    size_t depth; /* so many bytes tell its names from all others */
};

static size_t count_of(const struct builder *builder, struct range range, bool wanted)
{
    size_t count = builder->wanted_before[range.end] - builder->wanted_before[range.first];
    return wanted ? count : range.end - range.first - count;
}

static bool is_spellable(const char *name, size_t length, bool positive)
{
    return strcspn(name, positive ? "-:*?\n\r" : ":*?\n\r") >= length;
}

static double cover_by_names(struct builder *builder, struct range range, bool wanted)
{
    double cost = 0;
    for (size_t i = range.first; i < range.end; i++) {
        const char *name = builder->names[i];
        if (count_of(builder, (struct range){i, i + 1, 0}, wanted) == 0)
            continue;
        if (!is_spellable(name, strlen(name), wanted)) {
            if (!wanted)
                return HUGE_VAL; /* with '?' in it, it could drop a wanted case */
            name = filter_pattern_for(builder->arena, name);
        }
        VEC_PUSH(builder->arena, &builder->patterns[wanted], name);
        cost += builder->is_brief ? (double)strlen(name) + 1 : builder->name_cost;
    }
    return cost;
}

/* The end of the names that have the first one's byte after the range's shared prefix. */
static size_t end_of_part(const struct builder *builder, struct range range, size_t shared)
{
    char byte = builder->names[range.first][shared];
    while (range.first < range.end) {
        size_t middle = range.first + (range.end - range.first) / 2;
        if (builder->names[middle][shared] == byte)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return range.end;
}

static double cover(struct builder *builder, struct range range, bool wanted);

/* NOLINTNEXTLINE(misc-no-recursion): each level shares a longer prefix */
static double cover_by_parts(struct builder *builder, struct range range, size_t shared,
                             bool wanted)
{
    double cost = 0;
    for (size_t first = range.first, end; first < range.end; first = end) {
        end = end_of_part(builder, (struct range){first, range.end, 0}, shared);
        cost += cover(builder, (struct range){first, end, shared + 1}, wanted);
    }
    return cost;
}

/* Adds patterns for the range's wanted or unwanted names, and returns their cost. */
/* NOLINTNEXTLINE(misc-no-recursion): each level shares a longer prefix */
static double cover(struct builder *builder, struct range range, bool wanted)
{
    size_t count = count_of(builder, range, wanted);
    size_t others = range.end - range.first - count;
    if (count == 0)
        return 0;
    const char *first = builder->names[range.first];
    const char *last = builder->names[range.end - 1];
    size_t shared = 0;
    while (first[shared] && first[shared] == last[shared])
        shared++;
    size_t kept = builder->is_brief ? range.depth : shared;
    if (builder->is_brief
            ? !last[shared] && kept + 1 >= shared
            : !last[shared] || (double)count * builder->name_cost <= builder->wildcard_cost)
        return cover_by_names(builder, range, wanted);
    if (!is_spellable(first, kept, wanted) || (others > 0 && !wanted))
        return last[shared] ? cover_by_parts(builder, range, shared, wanted)
                            : cover_by_names(builder, range, wanted);

    str_list *negative = &builder->patterns[false];
    size_t positive_mark = builder->patterns[true].count;
    size_t negative_mark = negative->count;
    double by_wildcard = (builder->is_brief ? (double)kept + 2 : builder->wildcard_cost) +
                         (others ? cover(builder, range, false) : 0);
    if (others > 0) {
        negative->count = negative_mark;
        double by_parts = cover_by_parts(builder, range, shared, true);
        if (by_parts <= by_wildcard)
            return by_parts;
        builder->patterns[true].count = positive_mark;
        negative->count = negative_mark;
        cover(builder, range, false);
    }
    VEC_PUSH(builder->arena, &builder->patterns[wanted],
             str_format(builder->arena, "%.*s*", (int)kept, first));
    return by_wildcard;
}

/* A '?' that stands for a '-' or a ':' can take in other cases too. */
static void drop_lookalikes(struct builder *builder, size_t count)
{
    struct arena *arena = builder->arena;
    str_list loose = {0};
    VEC_EACH (pattern, &builder->patterns[true])
        if (strchr(*pattern, '?'))
            VEC_PUSH(arena, &loose, *pattern);
    const struct glob_set *set = glob_set_compile(arena, &loose);
    for (size_t i = 0; loose.count > 0 && i < count; i++)
        if (glob_set_first(set, builder->names[i]) != GLOB_NONE)
            cover_by_names(builder, (struct range){i, i + 1, 0}, false);
}

static char *build(struct arena *arena, struct catalog *catalog, const bool *wanted, bool is_brief)
{
    struct arena scratch = {0};
    size_t total = catalog->cases.count;
    const struct sorted_names *sorted = catalog_sorted_names(catalog);
    size_t distinct = sorted->names.count;
    struct builder builder = {.arena = &scratch,
                              .names = sorted->names.items,
                              .is_brief = is_brief,
                              .wanted_before = ARENA_ARRAY(&scratch, uint32_t, distinct + 1)};
    for (size_t i = 0; i < total; i++)
        if (wanted[i])
            builder.wanted_before[sorted->places[i] + 1] = 1;
    for (size_t i = 0; i < distinct; i++)
        builder.wanted_before[i + 1] += builder.wanted_before[i];
    size_t running = builder.wanted_before[distinct];
    builder.name_cost = COST_TO_PARSE_PATTERN + COST_TO_COPY_PATTERN * (double)running;
    builder.wildcard_cost = builder.name_cost + COST_TO_TRY_WILDCARD * (double)total;

    if (running == distinct)
        VEC_PUSH(&scratch, &builder.patterns[true], "*");
    else
        cover(&builder, (struct range){0, distinct, 0}, true);
    drop_lookalikes(&builder, distinct);
    char *filter =
        str_copy(arena, filter_format(&scratch, &builder.patterns[true], &builder.patterns[false]));
    arena_free(&scratch);
    return filter;
}

char *gtest_short_filter(struct arena *arena, struct catalog *catalog, const bool *wanted)
{
    return build(arena, catalog, wanted, false);
}

char *gtest_brief_filter(struct arena *arena, struct catalog *catalog, const bool *wanted)
{
    return build(arena, catalog, wanted, true);
}

bool gtest_filter_is_one_name(const char *filter)
{
    if (!strchr(filter, '.') || strpbrk(filter, "*?\n\r") || *filter == '-')
        return false;
    struct arena scratch = {0};
    const str_list pieces = str_split(&scratch, filter, ":-");
    bool is_list = strchr(filter, ':');
    VEC_EACH (piece, &pieces)
        is_list &= strchr(*piece, '.') != NULL;
    arena_free(&scratch);
    return !is_list;
}
