/* One file of the store: what some processes of one program used, and what they showed.
 *
 * It is a series of fields, each "LENGTH:BYTES\n", since paths and names may hold any byte. The
 * last is a digest of the others. */
#ifndef RTEST_REUSE_ENTRY_H
#define RTEST_REUSE_ENTRY_H

#include "base/buffer.h"
#include "base/map.h"
#include "os/fingerprint.h"

/* One part of a key, such as "the variable HOME". */
struct facet {
    const char *label;
    struct digest digest;
};

typedef VEC(struct facet) facet_list;

/* A NUL follows its bytes. */
struct field {
    const char *bytes;
    size_t length;
};

typedef VEC(struct field) field_list;

struct field field_of(const char *text);

/* Of one process. */
struct record {
    index_list inputs; /* positions among those of the entry */
    field_list fields; /* for reuse/passes.h or reuse/listings.h to read */
};

/* Zeroed, it is empty. */
struct entry {
    struct digest key;
    /* Stored with so few digits that they can say which part has changed, but not what it was. */
    facet_list facets;
    const char *doubt; /* why a pass was not kept, as in struct footprint; or NULL */
    input_list inputs;
    VEC(struct record) records;

    struct map positions;         /* for entry_add_record */
    const struct input **changes; /* for entry_find_change */
};

/* Copies the inputs. The record lasts until the next is added. */
struct record *entry_add_record(struct arena *arena, struct entry *entry, const input_list *inputs);

/* The first input of the record that is no longer as it was, or NULL. */
const struct input *entry_find_change(struct arena *arena, struct entry *entry,
                                      const struct record *record, struct path_sieve caches);

/* Whether a stored facet may be the same as a present one. */
bool facet_may_equal(const struct facet *stored, const struct facet *present);

void entry_encode(const struct entry *entry, struct buffer *out);
/* It changes the bytes, and borrows them. Fails unless they are one whole entry. */
bool entry_decode(struct arena *arena, char *bytes, size_t length, struct entry *out);

#endif
