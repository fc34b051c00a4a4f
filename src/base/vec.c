#include "base/vec.h"

#include <stdlib.h>

void *vec_reserve(struct arena *arena, void *items, size_t count, size_t *capacity,
                  size_t item_size)
{
    if (items && count < *capacity)
        return items;
    size_t grown = MAX(count * 2, 4);
    items = arena_grow(arena, items, *capacity * item_size, grown * item_size);
    *capacity = grown;
    return items;
}

void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}

index_list index_list_copy(struct arena *arena, const index_list *list)
{
    return (index_list){arena_copy(arena, list->items, list->count * sizeof *list->items),
                        list->count, list->count};
}
