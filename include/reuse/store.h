/* The folder of earlier passes. Each program has a shelf there, which is a folder of entries named
 * TIME-KEY-RANDOM. An entry appears whole and never changes, so jobs can share a store without
 * locks, and two stores can be copied into one. */
#ifndef RTEST_REUSE_STORE_H
#define RTEST_REUSE_STORE_H

#include "base/error.h"
#include "reuse/entry.h"

enum {
    STORE_DEFAULT_BYTES = 512 * 1024 * 1024
};

struct store {
    const char *folder; /* absolute */
    double lifetime;    /* of a pass, in seconds */
    size_t most_bytes;
    bool has_grown;
    struct error fault; /* why an entry could not be written; else empty */
};

/* The file of an entry. */
struct stored {
    const char *path;
    double time; /* by clock_wall */
    struct digest key;
    bool has_expired;
};

typedef VEC(struct stored) stored_list;

/* Newest first. */
stored_list store_list(struct arena *arena, const struct store *store, const struct digest *shelf);

/* Fails for a file that is gone, damaged or no entry. */
bool store_read(struct arena *arena, const struct stored *stored, struct entry *out);

void store_add(struct store *store, const struct digest *shelf, const struct entry *entry);

/* Removes the oldest entries until the rest fit. Files of other names are left alone. */
void store_prune(const struct store *store);

#endif
