#include "reuse/listings.h"

#include "base/number.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

/* After these, each file has a field for the end of its name and one for its bytes. */
enum {
    FIELD_OUTPUT,
    FIELD_SECONDS,
    FIELD_HAS_FAILED,
    FIELD_FILES,
};

enum {
    MOST_ENTRIES = 16, /* that are tried */
    SHORTEST_SECRET = 8,
};

struct key listings_key(struct arena *arena, const struct reuse *reuse,
                        const struct program *program, const struct listing_request *request)
{
    struct key key = key_of_program(arena, reuse, program, "listing");
    const char *question =
        str_format(arena, "%u %d %d %d", *request->stage, request->names_its_cases,
                   request->has_unknown_launcher, request->wants_all);
    key_add(arena, &key, "what it is asked", digest_of_text(question));
    return key;
}

bool listings_recall(struct arena *arena, const struct reuse *reuse, const struct key *key,
                     struct listing_process *out)
{
    const stored_list shelf = store_list(arena, &reuse->store, &key->shelf);
    size_t tried = 0;
    VEC_EACH (stored, &shelf) {
        struct entry entry;
        if (stored->has_expired || !str_equal(stored->key.hex, key->digest.hex) ||
            tried++ >= MOST_ENTRIES || !store_read(arena, stored, &entry) ||
            entry.records.count != 1)
            continue;
        const field_list *fields = &entry.records.items[0].fields;
        if (fields->count < FIELD_FILES ||
            entry_find_change(arena, &entry, entry.records.items, reuse_caches))
            continue;
        *out =
            (struct listing_process){fields->items[FIELD_OUTPUT].bytes,
                                     number_leading_seconds(fields->items[FIELD_SECONDS].bytes),
                                     fields->items[FIELD_HAS_FAILED].length > 0,
                                     {fields->items + FIELD_FILES, fields->count - FIELD_FILES, 0}};
        return true;
    }
    return false;
}

bool listings_restore(struct arena *arena, const struct listing_process *process,
                      const char *scratch)
{
    const struct field *files = process->files.items;
    struct error ignored;
    for (size_t i = 0; i + 1 < process->files.count; i += 2) {
        struct writer *writer =
            strchr(files[i].bytes, '/')
                ? NULL
                : writer_create(str_concat(arena, scratch, files[i].bytes, ""), &ignored);
        if (!writer)
            return false;
        writer_add_bytes(writer, files[i + 1].bytes, files[i + 1].length);
        if (!writer_close(writer, &ignored))
            return false;
    }
    return true;
}

/* A program may print its environment as it starts. Paths are in the store anyway. */
static bool shows_a_variable(const char *output, const str_list *env)
{
    VEC_EACH (variable, env) {
        const char *value = *variable + strcspn(*variable, "=");
        if (strlen(value) > SHORTEST_SECRET && value[1] != '/' && strstr(output, value + 1))
            return true;
    }
    return false;
}

struct entry *listings_entry(struct arena *arena, const struct key *key,
                             const struct launch *launch, const struct footprint *footprint,
                             const char *scratch, struct listing_process process)
{
    if (footprint->doubt || shows_a_variable(process.output, &launch->env))
        return NULL;
    struct entry *entry = ARENA_NEW(arena, struct entry);
    *entry = (struct entry){.key = key->digest};
    field_list *fields = &entry_add_record(arena, entry, &footprint->inputs)->fields;
    VEC_PUSH(arena, fields, field_of(process.output));
    VEC_PUSH(arena, fields, field_of(str_format(arena, "%.4f", process.seconds)));
    VEC_PUSH(arena, fields, field_of(process.has_failed ? "failed" : NULL));
    const str_list names = fs_list(arena, path_parent(arena, scratch));
    VEC_EACH (name, &names) {
        /* The prefixes of other processes are other numbers. */
        const char *suffix = str_after(*name, path_base(scratch));
        const char *path =
            suffix && !str_is_digit(*suffix) ? str_concat(arena, scratch, suffix, "") : NULL;
        if (!path || !fs_is_file(path))
            continue;
        struct buffer bytes = buffer_new(arena);
        struct error ignored;
        if (!fs_read(path, STORE_DEFAULT_BYTES / 4, &bytes, &ignored))
            return NULL;
        VEC_PUSH(arena, fields, field_of(suffix));
        VEC_PUSH(arena, fields, (struct field){bytes.data, bytes.length});
    }
    return entry;
}
