#include "reuse/entry.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"

/* An entry of another format is a miss, so this may change freely. */
#define FORMAT "rtest-reuse 1"

enum {
    FACET_DIGITS = 3
};

struct field field_of(const char *text)
{
    return (struct field){str_or(text, ""), strlen(str_or(text, ""))};
}

struct record *entry_add_record(struct arena *arena, struct entry *entry, const input_list *inputs)
{
    struct record record = {.inputs.count = 0};
    struct arena scratch = {0};
    VEC_EACH (input, inputs) {
        size_t *position = map_counter(
            arena, &entry->positions,
            str_format(&scratch, "%d%s%s", input->aspect, input->digest.hex, input->path));
        if (*position == 0) {
            VEC_PUSH(arena, &entry->inputs, *input);
            VEC_LAST(&entry->inputs)->path = str_copy(arena, input->path);
            *position = entry->inputs.count;
        }
        VEC_PUSH(arena, &record.inputs, *position - 1);
    }
    arena_free(&scratch);
    VEC_PUSH(arena, &entry->records, record);
    return VEC_LAST(&entry->records);
}

const struct input *entry_find_change(struct arena *arena, struct entry *entry,
                                      const struct record *record, struct path_sieve caches)
{
    static const struct input unchanged = {.path = NULL};
    if (!entry->changes)
        entry->changes = ARENA_ARRAY(arena, const struct input *, entry->inputs.count + 1);
    VEC_EACH (position, &record->inputs) {
        const struct input *input = &entry->inputs.items[*position];
        struct digest now;
        if (!entry->changes[*position])
            entry->changes[*position] = fingerprint(input->path, input->aspect, caches, &now) &&
                                                str_equal(now.hex, input->digest.hex)
                                            ? &unchanged
                                            : input;
        if (entry->changes[*position] == input)
            return input;
    }
    return NULL;
}

bool facet_may_equal(const struct facet *stored, const struct facet *present)
{
    return str_equal(stored->label, present->label) &&
           strncmp(stored->digest.hex, present->digest.hex, FACET_DIGITS) == 0;
}

static void put(struct buffer *out, struct field field)
{
    buffer_printf(out, "%zu:", field.length);
    buffer_add_bytes(out, field.bytes, field.length);
    buffer_add_char(out, '\n');
}

static void put_number(struct buffer *out, size_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    put(out, field_of(text));
}

void entry_encode(const struct entry *entry, struct buffer *out)
{
    put(out, field_of(FORMAT));
    put(out, field_of(entry->key.hex));
    put(out, field_of(entry->doubt));
    put_number(out, entry->facets.count);
    VEC_EACH (facet, &entry->facets) {
        put(out, field_of(facet->label));
        put(out, (struct field){facet->digest.hex, strnlen(facet->digest.hex, FACET_DIGITS)});
    }
    put_number(out, entry->inputs.count);
    VEC_EACH (input, &entry->inputs) {
        put(out, field_of(input->path));
        put_number(out, input->aspect);
        put_number(out, input->is_output);
        put(out, field_of(input->digest.hex));
    }
    put_number(out, entry->records.count);
    VEC_EACH (record, &entry->records) {
        put_number(out, record->inputs.count);
        VEC_EACH (position, &record->inputs)
            put_number(out, *position);
        put_number(out, record->fields.count);
        VEC_EACH (field, &record->fields)
            put(out, *field);
    }
    struct digest all = {""};
    digest_add(&all, out->data, out->length);
    buffer_add(out, all.hex);
}

/* After a fault, every field is empty and every number 0. */
struct reader {
    char *at;
    char *end;
    bool has_failed;
};

static struct field take(struct reader *reader)
{
    char *colon = reader->at;
    size_t length = str_is_digit(*colon) ? strtoul(reader->at, &colon, 10) : SIZE_MAX;
    reader->has_failed |=
        colon + 1 >= reader->end || *colon != ':' || length >= (size_t)(reader->end - colon - 1);
    if (reader->has_failed)
        return field_of("");
    colon[length + 1] = '\0';
    reader->at = colon + length + 2;
    return (struct field){colon + 1, length};
}

static size_t take_number(struct reader *reader, size_t limit)
{
    size_t number = 0;
    reader->has_failed |= !number_parse_count(take(reader).bytes, &number) || number >= limit;
    return reader->has_failed ? 0 : number;
}

/* Each item takes up some bytes. */
static size_t take_count(struct reader *reader)
{
    return take_number(reader, (size_t)(reader->end - reader->at));
}

static struct digest take_digest(struct reader *reader)
{
    struct digest digest = {""};
    const struct field field = take(reader);
    memcpy(digest.hex, field.bytes, MIN(field.length, DIGEST_LENGTH));
    return digest;
}

static struct record take_record(struct arena *arena, struct reader *reader, size_t inputs)
{
    struct record record = {.inputs.count = 0};
    for (size_t left = take_count(reader); left > 0; left--)
        VEC_PUSH(arena, &record.inputs, take_number(reader, inputs));
    for (size_t left = take_count(reader); left > 0; left--)
        VEC_PUSH(arena, &record.fields, take(reader));
    return record;
}

bool entry_decode(struct arena *arena, char *bytes, size_t length, struct entry *out)
{
    if (length <= DIGEST_LENGTH)
        return false;
    struct reader reader = {bytes, bytes + length - DIGEST_LENGTH, false};
    struct digest all = {""};
    digest_add(&all, bytes, length - DIGEST_LENGTH);
    if (memcmp(reader.end, all.hex, DIGEST_LENGTH) != 0)
        return false;
    *reader.end = '\0';
    if (!str_equal(take(&reader).bytes, FORMAT))
        return false;
    *out = (struct entry){.key = take_digest(&reader)};
    const struct field doubt = take(&reader);
    out->doubt = doubt.length > 0 ? doubt.bytes : NULL;
    for (size_t left = take_count(&reader); left > 0; left--) {
        const char *label = take(&reader).bytes;
        VEC_PUSH(arena, &out->facets, (struct facet){label, take_digest(&reader)});
    }
    for (size_t left = take_count(&reader); left > 0; left--) {
        struct input input = {.path = take(&reader).bytes};
        input.aspect = (enum aspect)take_number(&reader, ASPECT_ROOM + 1);
        input.is_output = take_number(&reader, 2);
        input.digest = take_digest(&reader);
        VEC_PUSH(arena, &out->inputs, input);
    }
    for (size_t left = take_count(&reader); left > 0; left--)
        VEC_PUSH(arena, &out->records, take_record(arena, &reader, out->inputs.count));
    return !reader.has_failed && reader.at == reader.end;
}
