#include "unit.h"

#include "base/bytes.h"
#include "os/fs.h"
#include "os/writer.h"
#include "reuse/store.h"

static struct entry make_entry(struct arena *arena, const char *key)
{
    static const char bytes[] = "a\0\n3:\xff";
    struct input inputs[] = {{"/a\n1:b", ASPECT_CODE, false, digest_of_text("a")},
                             {"/out", ASPECT_CONTENT, true, digest_of_text("b")}};
    struct entry entry = {.key = digest_of_text(key)};
    VEC_PUSH(arena, &entry.facets, (struct facet){"the variable X", digest_of_text("X=1")});
    entry_add_record(arena, &entry, &(input_list){inputs, 2, 2});
    struct record *record = entry_add_record(arena, &entry, &(input_list){inputs + 1, 1, 1});
    VEC_PUSH(arena, &record->fields, (struct field){bytes, sizeof bytes - 1});
    return entry;
}

static struct buffer encode(struct arena *arena)
{
    const struct entry entry = make_entry(arena, "key");
    struct buffer bytes = buffer_new(arena);
    entry_encode(&entry, &bytes);
    return bytes;
}

static void an_entry_keeps_any_bytes_and_shares_its_inputs(void **state)
{
    struct buffer bytes = encode(*state);
    assert_null(bytes_find(bytes.data, bytes.length, digest_of_text("X=1").hex));
    struct entry entry;
    assert_true(entry_decode(*state, bytes.data, bytes.length, &entry));
    assert_int_equal(entry.inputs.count, 2);
    assert_string_equal(entry.inputs.items[0].path, "/a\n1:b");
    assert_true(entry.inputs.items[1].is_output);
    const struct record *record = &entry.records.items[1];
    assert_int_equal(record->inputs.items[0], 1);
    assert_int_equal(record->fields.items[0].length, 6);
    assert_memory_equal(record->fields.items[0].bytes, "a\0\n3:\xff", 6);
    assert_true(facet_may_equal(entry.facets.items,
                                &(struct facet){"the variable X", digest_of_text("X=1")}));
}

/* With its digest made to fit, a changed entry may be read, but only within its bounds. */
static void no_changed_byte_goes_unnoticed(void **state)
{
    const struct buffer good = encode(*state);
    for (size_t at = 0; at < good.length; at++) {
        for (const char *other = "09:\n"; *other; other++) {
            struct arena arena = {0};
            struct entry entry;
            char *bytes = arena_copy(&arena, good.data, good.length);
            bytes[at] = *other;
            assert_int_equal(
                entry_decode(&arena, arena_copy(&arena, bytes, good.length), good.length, &entry),
                good.data[at] == *other);
            struct digest all = {""};
            digest_add(&all, bytes, good.length - DIGEST_LENGTH);
            memcpy(bytes + good.length - DIGEST_LENGTH, all.hex, DIGEST_LENGTH);
            if (entry_decode(&arena, bytes, good.length, &entry))
                VEC_EACH (record, &entry.records)
                    VEC_EACH (position, &record->inputs)
                        assert_true(*position < entry.inputs.count);
            arena_free(&arena);
        }
    }
}

static void a_full_store_loses_its_oldest_entries_and_nothing_else(void **state)
{
    struct arena *arena = *state;
    struct error err;
    struct store store = {.folder = unit_directory(arena), .lifetime = 1000, .most_bytes = 8192};
    const struct digest shelf = digest_of_text("shelf");
    const char *foreign = str_format(arena, "%s/%s/notes.txt", store.folder, shelf.hex);
    assert_true(writer_write_file(foreign, "mine", &err));
    for (const char *const *key = (const char *const[]){"old", "middle", "new", NULL}; *key;
         key++) {
        const struct entry entry = make_entry(arena, *key);
        store_add(&store, &shelf, &entry);
    }
    store_prune(&store);
    const stored_list left = store_list(arena, &store, &shelf);
    assert_true(fs_exists(foreign));
    assert_int_equal(left.count, 2);
    assert_string_equal(left.items[0].key.hex, digest_of_text("new").hex);
    assert_string_equal(left.items[1].key.hex, digest_of_text("middle").hex);
}

int run_reuse_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_entry_keeps_any_bytes_and_shares_its_inputs),
        UNIT_TEST(no_changed_byte_goes_unnoticed),
        UNIT_TEST(a_full_store_loses_its_oldest_entries_and_nothing_else),
    };
    return cmocka_run_group_tests_name("reuse", tests, NULL, NULL);
}
