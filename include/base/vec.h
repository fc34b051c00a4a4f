/* Growable arrays in an arena. A zeroed vector is empty; pushing may move its items. */
#ifndef RTEST_BASE_VEC_H
#define RTEST_BASE_VEC_H

#include "base/arena.h"

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Returns `items` with room for one more than `count`. */
void *vec_reserve(struct arena *arena, void *items, size_t count, size_t *capacity,
                  size_t item_size) __attribute__((returns_nonnull));

/* The item is the last argument; it may be a compound literal. It must not read `vec`. */
#define VEC_PUSH(arena, vec, ...)                                                                  \
    ((vec)->items = vec_reserve((arena), (void *)(vec)->items, (vec)->count, &(vec)->capacity,     \
                                sizeof *(vec)->items),                                             \
     (vec)->items[(vec)->count++] = (__VA_ARGS__))

#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])

/* Visits a pointer to each item. The body must not push. */
#define VEC_EACH(item, vec)                                                                        \
    for (__typeof__(*(vec)->items) *item = (vec)->items;                                           \
         (item) && (item) < (vec)->items + (vec)->count; (item)++)

#define VEC_SORT(vec, compare)                                                                     \
    vec_sort((void *)(vec)->items, (vec)->count, sizeof *(vec)->items, compare)

/* qsort that accepts an empty vector. */
void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef VEC(size_t) index_list;

index_list index_list_copy(struct arena *arena, const index_list *list);

#endif
