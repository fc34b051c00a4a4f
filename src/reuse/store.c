#include "reuse/store.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include "os/writer.h"

#define HEX_DIGITS DIGITS "abcdef"

enum {
    TIME_LENGTH = 13, /* digits, for microseconds */
    BLOCK_SIZE = 4096,
};

/* How far ahead another machine's clock may be. An entry from later still would never expire. */
static const double CLOCK_ALLOWANCE = 600;

static bool has_hex(const char *text, size_t length, char end)
{
    return strspn(text, HEX_DIGITS) == length && text[length] == end;
}

/* A draft that a killed job left has such a name too, and so is pruned in its turn. */
static void add_shelf(struct arena *arena, const struct store *store, const char *shelf,
                      stored_list *out)
{
    const char *folder = path_join(arena, store->folder, shelf);
    const str_list names = fs_list(arena, folder);
    double now = clock_wall();
    for (size_t i = names.count; i-- > 0;) {
        const char *name = names.items[i];
        if (!has_hex(name, TIME_LENGTH, '-') ||
            !has_hex(name + TIME_LENGTH + 1, DIGEST_LENGTH, '-'))
            continue;
        struct stored stored = {.path = path_join(arena, folder, name),
                                .time = (double)strtoull(name, NULL, 16) / 1e6};
        memcpy(stored.key.hex, name + TIME_LENGTH + 1, DIGEST_LENGTH);
        stored.has_expired =
            now - stored.time > store->lifetime || stored.time - now > CLOCK_ALLOWANCE;
        VEC_PUSH(arena, out, stored);
    }
}

stored_list store_list(struct arena *arena, const struct store *store, const struct digest *shelf)
{
    stored_list all = {0};
    add_shelf(arena, store, shelf->hex, &all);
    return all;
}

bool store_read(struct arena *arena, const struct stored *stored, struct entry *out)
{
    struct buffer bytes = buffer_new(arena);
    struct error ignored;
    return fs_is_file(stored->path) &&
           fs_read(stored->path, STORE_DEFAULT_BYTES, &bytes, &ignored) &&
           entry_decode(arena, bytes.data, bytes.length, out) &&
           str_equal(out->key.hex, stored->key.hex);
}

void store_add(struct store *store, const struct digest *shelf, const struct entry *entry)
{
    struct arena scratch = {0};
    struct buffer bytes = buffer_new(&scratch);
    entry_encode(entry, &bytes);
    struct writer *writer =
        writer_replace(str_format(&scratch, "%s/%s/%0*llx-%s-%.8s", store->folder, shelf->hex,
                                  TIME_LENGTH, (unsigned long long)(clock_wall() * 1e6),
                                  entry->key.hex, host_random_token(&scratch)),
                       &store->fault);
    if (writer) {
        writer_add_bytes(writer, bytes.data, bytes.length);
        store->has_grown |= writer_close(writer, &store->fault);
    }
    arena_free(&scratch);
}

static int compare_ages(const void *a, const void *b)
{
    return COMPARE(((const struct stored *)b)->time, ((const struct stored *)a)->time);
}

/* Another job may accept older passes than this one, so age alone removes nothing. */
void store_prune(const struct store *store)
{
    struct arena scratch = {0};
    const str_list shelves = fs_list(&scratch, store->folder);
    stored_list all = {0};
    VEC_EACH (shelf, &shelves)
        if (has_hex(*shelf, DIGEST_LENGTH, '\0'))
            add_shelf(&scratch, store, *shelf, &all);
    VEC_SORT(&all, compare_ages);
    size_t bytes = 0;
    VEC_EACH (stored, &all) {
        bytes += (fs_size(stored->path) + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
        if (bytes <= store->most_bytes || !fs_is_file(stored->path))
            continue;
        fs_remove(stored->path);
        fs_remove_if_empty(path_parent(&scratch, stored->path));
    }
    arena_free(&scratch);
}
