/* All that is known of a program's process before it starts. */
#ifndef RTEST_REUSE_KEY_H
#define RTEST_REUSE_KEY_H

#include "command/program.h"
#include "reuse/reuse.h"

struct key {
    struct digest shelf; /* stays the same while the program changes */
    struct digest digest;
    facet_list facets;
};

/* `purpose` keeps the entries of passes and listings on different shelves. */
struct key key_of_program(struct arena *arena, const struct reuse *reuse,
                          const struct program *program, const char *purpose);

void key_add(struct arena *arena, struct key *key, const char *label, struct digest digest);

/* An empty entry with this key. */
struct entry key_entry(const struct key *key);

/* The label of the first facet that differs from those of an entry; NULL if that cannot be told. */
const char *key_find_change(const struct key *key, const struct entry *entry);

#endif
