/* Memory that is released by lifetime. Allocation never fails: exhaustion ends the program. */
#ifndef RTEST_BASE_ARENA_H
#define RTEST_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
    char *next;
    size_t room;
    char *start; /* of the block that `next` points into */
    bool is_reused;
};

/* Returns zeroed memory. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));

/* Grows an allocation of exactly `old_size` bytes, which may move. The new part is not zeroed. */
void *arena_grow(struct arena *arena, void *data, size_t old_size, size_t new_size)
    __attribute__((returns_nonnull));

/* Has arena_free call release(object), latest first. For what libraries allocate. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);

/* Has arena_free free `inner` too, which may be freed or reset any number of times before. */
void arena_adopt(struct arena *arena, struct arena *inner);

/* Releases everything and leaves the arena empty. */
void arena_free(struct arena *arena);

/* The same, but keeps a block for reuse: for scratch memory in a loop. Free the arena after. */
void arena_reset(struct arena *arena);

/* An arena that lives inside its own first allocation, for objects that own their memory. */
struct arena *arena_create(void) __attribute__((returns_nonnull));
void arena_destroy(struct arena *arena);

_Noreturn void arena_exhausted(void);

#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc((arena), sizeof(type) * (count)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
