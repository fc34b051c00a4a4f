/* A hash table from strings to pointers. Keys are borrowed. A zeroed map is empty. */
#ifndef RTEST_BASE_MAP_H
#define RTEST_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

struct map {
    struct map_entry *entries;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, void *value);

/* The number stored under `key`, which starts at 0 and is copied on first use. */
size_t *map_counter(struct arena *arena, struct map *map, const char *key);

/* The one copy of `text` that this map keeps; NULL stays NULL. */
const char *map_intern(struct arena *arena, struct map *map, const char *text);

/* Folds `text` into `hash`. The value is the same on every machine, and shards depend on that. */
uint64_t hash_text(uint64_t hash, const char *text);
/* As 16 hexadecimal digits. */
char *hash_format(struct arena *arena, uint64_t hash);

#endif
