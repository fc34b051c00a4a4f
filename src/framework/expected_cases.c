#include "framework/expected_cases.h"

#include "framework/spelling.h"

static const struct test_case *case_at(const struct expected_cases *self, size_t place)
{
    return &self->expected->catalog->cases.items[self->expected->cases.items[place]];
}

static size_t find_by(struct expected_cases *self, struct map *index,
                      char *(*key_of)(struct arena *, const char *), const char *name,
                      uint32_t line)
{
    struct arena *arena = self->arena;
    size_t unindexed = index->count == 0 ? self->expected->cases.count : 0;
    for (size_t place = 0; place < unindexed; place++) {
        const char *key = key_of(arena, case_at(self, place)->name);
        if (!map_get(index, key))
            map_put(arena, index, key, ARENA_NEW(arena, index_list));
        VEC_PUSH(arena, (index_list *)map_get(index, key), place);
    }
    const index_list *places = map_get(index, key_of(arena, name));
    size_t found = CATALOG_NONE;
    for (size_t i = 0; places && i < places->count; i++) {
        size_t place = places->items[i];
        uint32_t own_line = case_at(self, place)->line;
        if (line > 0 && own_line > 0 && line != own_line)
            continue;
        if (!self->has_started || !self->has_started[place])
            return place;
        found = place;
    }
    return found;
}

size_t expected_cases_find(struct expected_cases *self, const char *name, uint32_t line)
{
    size_t place = find_by(self, &self->by_name, str_trim, name, line);
    if (place != CATALOG_NONE)
        return place;
    /* Another case may be spelled just so, as "a b" is beside "a-b". */
    if (!self->expected->catalog || catalog_find(self->expected->catalog, name) != CATALOG_NONE)
        return CATALOG_NONE;
    return find_by(self, &self->by_squeezed_name, spelling_squeeze, name, line);
}

void expected_cases_start(struct expected_cases *self, size_t place)
{
    if (!self->has_started)
        self->has_started = ARENA_ARRAY(self->arena, bool, self->expected->cases.count);
    self->started += !self->has_started[place];
    self->has_started[place] = true;
}

struct outcome expected_cases_outcome(const struct expected_cases *self, size_t place)
{
    const struct test_case *test_case = case_at(self, place);
    return (struct outcome){.name = test_case->name,
                            .tags = test_case->tags,
                            .position = self->expected->cases.items[place] + 1,
                            .order = place + 1};
}

size_t expected_cases_count(const struct expected_cases *self)
{
    size_t count = 0;
    for (size_t place = 0; place < self->expected->cases.count; place++)
        count += !case_at(self, place)->is_absent;
    return count;
}
