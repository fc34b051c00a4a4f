#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger allocations get a block of their own, so that they can grow in place. Under
 * AddressSanitizer all do, so that it sees every overflow. */
#ifdef RTEST_SANITIZED
static const size_t SHARED_LIMIT = 0;
#else
static const size_t SHARED_LIMIT = 2048;
#endif

enum {
    /* Each of ten thousand waiting programs has a few arenas, with next to nothing in them. */
    FIRST_BLOCK_SIZE = 2048,
    BLOCK_SIZE = 16 * 1024,
    ALIGNMENT = 8, /* enough for pointers, doubles and 64-bit integers */
    EXIT_INCOMPLETE = 3,
};

struct arena_block {
    struct arena_block *previous;
    struct arena_block *next;
    char data[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void (*release)(void *);
    void *object;
};

_Noreturn void arena_exhausted(void)
{
    fputs("rtest: out of memory\n", stderr);
    _Exit(EXIT_INCOMPLETE);
}

static char *link_block(struct arena *arena, struct arena_block *block)
{
    if (!block)
        arena_exhausted();
    if (block->next)
        block->next->previous = block;
    if (block->previous)
        block->previous->next = block;
    else
        arena->blocks = block;
    return block->data;
}

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (block)
        block->next = arena->blocks;
    return link_block(arena, block);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size >= SHARED_LIMIT)
        return add_block(arena, size);
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->room || !arena->next) {
        arena->room = arena->start || arena->is_reused ? BLOCK_SIZE : FIRST_BLOCK_SIZE;
        arena->start = arena->next = add_block(arena, arena->room);
    }
    char *data = arena->next;
    arena->next += size;
    arena->room -= size;
    return data;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void *arena_grow(struct arena *arena, void *data, size_t old_size, size_t new_size)
{
    if (data && old_size >= SHARED_LIMIT) {
        struct arena_block *block = (struct arena_block *)data - 1;
        return link_block(arena, realloc(block, sizeof *block + new_size));
    }
    void *grown = arena_alloc(arena, new_size);
    return data ? memcpy(grown, data, old_size) : grown;
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup);
    *cleanup = (struct arena_cleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

static void free_inner(void *inner)
{
    arena_free(inner);
}

void arena_adopt(struct arena *arena, struct arena *inner)
{
    arena_defer(arena, free_inner, inner);
}

void arena_free(struct arena *arena)
{
    for (struct arena_cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->object);
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void arena_reset(struct arena *arena)
{
    const struct arena_block *only = arena->blocks;
    if (!only || only->next || only->data != arena->start || arena->cleanups) {
        arena_free(arena);
        arena->is_reused = true;
        return;
    }
    size_t used = (size_t)(arena->next - arena->start);
    memset(arena->start, 0, used);
    arena->next = arena->start;
    arena->room += used;
}

struct arena *arena_create(void)
{
    struct arena first = {0};
    struct arena *arena = ARENA_NEW(&first, struct arena);
    *arena = first;
    return arena;
}

void arena_destroy(struct arena *arena)
{
    if (arena)
        arena_free(arena);
}
