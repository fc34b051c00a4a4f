#include "framework/catalog.h"

#include "base/map.h"

/* The cases of one name. */
struct catalog_slot {
    uint32_t first;
    uint32_t last;
};

size_t catalog_add(struct catalog *catalog, struct test_case test_case)
{
    const char *previous = catalog->cases.count ? VEC_LAST(&catalog->cases)->type_param : NULL;
    test_case.name = str_copy(catalog->arena, test_case.name);
    test_case.tags = str_is_empty(test_case.tags) ? NULL : str_copy(catalog->arena, test_case.tags);
    test_case.type_param = str_equal(previous, test_case.type_param)
                               ? previous
                               : str_copy(catalog->arena, test_case.type_param);
    test_case.value_param = str_copy(catalog->arena, test_case.value_param);
    VEC_PUSH(catalog->arena, &catalog->cases, test_case);
    return catalog->cases.count - 1;
}

static struct catalog_slot *find_slot(const struct catalog *catalog, const char *name)
{
    for (size_t at = (size_t)hash_text(0, name);; at++) {
        struct catalog_slot *slot = &catalog->slots[at & (catalog->slot_count - 1)];
        if (slot->first == 0 || strcmp(catalog->cases.items[slot->first - 1].name, name) == 0)
            return slot;
    }
}

static void update_index(struct catalog *catalog)
{
    if (catalog->slot_count < 2 * catalog->cases.count + 1) {
        catalog->slot_count = MAX(catalog->slot_count, 16);
        while (catalog->slot_count < 2 * catalog->cases.count + 1)
            catalog->slot_count *= 2;
        catalog->slots = ARENA_ARRAY(catalog->arena, struct catalog_slot, catalog->slot_count);
        catalog->next_twins = ARENA_ARRAY(catalog->arena, uint32_t, catalog->slot_count / 2);
        catalog->indexed = 0;
    }
    while (catalog->indexed < catalog->cases.count) {
        struct catalog_slot *slot = find_slot(catalog, catalog->cases.items[catalog->indexed].name);
        catalog->has_twins |= slot->first != 0;
        uint32_t *link = slot->first ? &catalog->next_twins[slot->last - 1] : &slot->first;
        *link = slot->last = (uint32_t)++catalog->indexed;
    }
}

size_t catalog_find(struct catalog *catalog, const char *name)
{
    update_index(catalog);
    uint32_t first = find_slot(catalog, name)->first;
    return first ? first - 1 : CATALOG_NONE;
}

size_t catalog_next_twin(struct catalog *catalog, size_t position)
{
    update_index(catalog);
    uint32_t next = catalog->next_twins[position];
    return next ? next - 1 : CATALOG_NONE;
}

size_t catalog_first_twin(struct catalog *catalog, size_t position)
{
    update_index(catalog);
    return catalog->has_twins ? catalog_find(catalog, catalog->cases.items[position].name)
                              : position;
}

bool catalog_has_twin(struct catalog *catalog, size_t position)
{
    return catalog_first_twin(catalog, position) != position ||
           catalog_next_twin(catalog, position) != CATALOG_NONE;
}

/* A case may have been copied from another catalog, whose dependencies this one lacks. */
static bool is_tied(const struct catalog *catalog, size_t position)
{
    return position < catalog->ties.count && catalog->cases.items[position].is_tied;
}

static size_t first_tied(struct catalog *catalog, size_t position)
{
    size_t *ties = catalog->ties.items;
    while (ties[position] != position)
        position = ties[position] = ties[ties[position]];
    return position;
}

static void tie(struct catalog *catalog, struct case_range range, size_t other)
{
    for (size_t i = range.first; i < range.end; i++) {
        size_t a = first_tied(catalog, i);
        size_t b = first_tied(catalog, other);
        catalog->ties.items[MAX(a, b)] = MIN(a, b);
        catalog->cases.items[i].is_tied = true;
    }
}

void catalog_add_dependency(struct catalog *catalog, struct dependency dependency)
{
    if (dependency.needed.first == dependency.needed.end)
        return;
    for (size_t i = catalog->ties.count; i < catalog->cases.count; i++)
        VEC_PUSH(catalog->arena, &catalog->ties, i);
    VEC_PUSH(catalog->arena, &catalog->dependencies, dependency);
    tie(catalog, dependency.dependants, dependency.needed.first);
    tie(catalog, dependency.needed, dependency.needed.first);
}

static bool holds(struct case_range range, size_t position)
{
    return range.first <= position && position < range.end;
}

bool catalog_needs(const struct catalog *catalog, size_t dependant, size_t needed)
{
    if (!is_tied(catalog, dependant) || !is_tied(catalog, needed))
        return false;
    struct arena scratch = {0};
    bool *is_needed = ARENA_ARRAY(&scratch, bool, catalog->cases.count);
    index_list open = {0};
    VEC_PUSH(&scratch, &open, dependant);
    while (open.count > 0) {
        size_t at = open.items[--open.count];
        VEC_EACH (entry, &catalog->dependencies) {
            for (size_t i = entry->needed.first;
                 holds(entry->dependants, at) && i < entry->needed.end; i++) {
                if (!is_needed[i])
                    VEC_PUSH(&scratch, &open, i);
                is_needed[i] = true;
            }
        }
    }
    bool needs = is_needed[needed];
    arena_free(&scratch);
    return needs;
}

size_t catalog_first_of_group(struct catalog *catalog, size_t position)
{
    return is_tied(catalog, position) ? first_tied(catalog, position)
                                      : catalog_first_twin(catalog, position);
}

size_t catalog_next_of_group(struct catalog *catalog, size_t position)
{
    if (!is_tied(catalog, position))
        return catalog_next_twin(catalog, position);
    for (size_t i = position + 1; i < catalog->ties.count; i++)
        if (first_tied(catalog, i) == first_tied(catalog, position))
            return i;
    return CATALOG_NONE;
}

struct named_position {
    const char *name;
    uint32_t position;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named_position *)a)->name,
                  ((const struct named_position *)b)->name);
}

const struct sorted_names *catalog_sorted_names(struct catalog *catalog)
{
    struct sorted_names *sorted = &catalog->sorted;
    size_t count = catalog->cases.count;
    if (sorted->case_count == count)
        return sorted;
    struct arena scratch = {0};
    struct named_position *entries = ARENA_ARRAY(&scratch, struct named_position, count);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct named_position){catalog->cases.items[i].name, (uint32_t)i};
    vec_sort(entries, count, sizeof *entries, compare_names);

    *sorted = (struct sorted_names){.places = ARENA_ARRAY(catalog->arena, uint32_t, count),
                                    .case_count = count};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || strcmp(entries[i].name, entries[i - 1].name) != 0)
            VEC_PUSH(catalog->arena, &sorted->names, entries[i].name);
        sorted->places[entries[i].position] = (uint32_t)sorted->names.count - 1;
    }
    arena_free(&scratch);
    return sorted;
}

bool catalog_is_divisible(const struct catalog *catalog)
{
    return catalog->narrowing <= NARROWING_NAMES;
}

bool catalog_takes_just(const struct catalog *catalog, const bool *wanted)
{
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct test_case *test_case = &catalog->cases.items[i];
        if (wanted[i] != (test_case->choice == CHOICE_TAKEN && !test_case->disabled))
            return false;
    }
    return true;
}

void catalog_mark_taken(struct catalog *catalog, const struct catalog *own)
{
    VEC_EACH (test_case, &own->cases) {
        size_t at = catalog_find(catalog, test_case->name);
        while (at != CATALOG_NONE && (catalog->cases.items[at].choice == CHOICE_TAKEN ||
                                      catalog->cases.items[at].line != test_case->line ||
                                      !str_equal(catalog->cases.items[at].tags, test_case->tags)))
            at = catalog_next_twin(catalog, at);
        if (at == CATALOG_NONE) {
            at = catalog_add(catalog, *test_case);
            catalog->narrowing = NARROWING_NAMES;
        }
        catalog->cases.items[at].choice = CHOICE_TAKEN;
        catalog->cases.items[at].disabled = false;
    }
}
