#include "base/map.h"

#include "base/str.h"

struct map_entry {
    const char *key;
    void *value;
};

/* FNV-1a, with a final mix because the table uses the low bits. */
uint64_t hash_text(uint64_t hash, const char *text)
{
    hash ^= 0xcbf29ce484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

static struct map_entry *find_slot(const struct map *map, const char *key)
{
    size_t mask = map->capacity - 1;
    size_t at = (size_t)hash_text(0, key) & mask;
    while (map->entries[at].key && strcmp(map->entries[at].key, key) != 0)
        at = (at + 1) & mask;
    return &map->entries[at];
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 8);
    map->entries = ARENA_ARRAY(arena, struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_slot(map, old.entries[i].key) = old.entries[i];
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(arena, map);
    struct map_entry *slot = find_slot(map, key);
    if (!slot->key) {
        slot->key = key;
        map->count++;
    }
    slot->value = value;
}

size_t *map_counter(struct arena *arena, struct map *map, const char *key)
{
    size_t *counter = map_get(map, key);
    if (!counter) {
        counter = ARENA_NEW(arena, size_t);
        map_put(arena, map, str_copy(arena, key), counter);
    }
    return counter;
}

const char *map_intern(struct arena *arena, struct map *map, const char *text)
{
    if (!text)
        return NULL;
    char *copy = map_get(map, text);
    if (!copy) {
        copy = str_copy(arena, text);
        map_put(arena, map, copy, copy);
    }
    return copy;
}

char *hash_format(struct arena *arena, uint64_t hash)
{
    return str_format(arena, "%016llx", (unsigned long long)hash);
}
