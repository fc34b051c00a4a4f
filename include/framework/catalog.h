/* A program's cases, in the order of its listing. Names may repeat; such cases are twins. */
#ifndef RTEST_FRAMEWORK_CATALOG_H
#define RTEST_FRAMEWORK_CATALOG_H

#include <stdint.h>

#include "base/str.h"

#define CATALOG_NONE SIZE_MAX

/* Whether the program itself said that its command runs a case. */
enum own_choice {
    CHOICE_UNKNOWN, /* the command's filter decides */
    CHOICE_TAKEN,
    CHOICE_LEFT_OUT,
};

/* How far a program lets rtest choose its cases, from the most to the least. */
enum narrowing {
    NARROWING_ANY,
    NARROWING_ARGUMENT, /* by what fits into an argument */
    NARROWING_NAMES,    /* the same, and only by exact names */
    NARROWING_PATTERNS, /* it has other cases each time, so only patterns make sense */
    NARROWING_NONE,
};

struct test_case {
    const char *name;
    const char *type_param; /* or NULL */
    bool disabled;          /* runs only on request */
    enum own_choice choice;
};

struct catalog {
    struct arena *arena;
    VEC(struct test_case) cases;
    enum narrowing narrowing;
    bool has_own_main;
    /* An index that is built on first use. It holds positions + 1, so that 0 is none. */
    struct catalog_slot *slots;
    uint32_t *next_twins;
    size_t slot_count;
    size_t indexed;
    uint32_t *sorted;
    size_t sorted_count;
};

/* Copies the case, and returns its position. */
size_t catalog_add(struct catalog *catalog, struct test_case test_case);

/* The first case of this name, and the next twin of a case; CATALOG_NONE if there is none. */
size_t catalog_find(struct catalog *catalog, const char *name);
size_t catalog_next_twin(struct catalog *catalog, size_t position);
bool catalog_has_twin(struct catalog *catalog, size_t position);

/* Whether a process can be asked for certain cases. */
bool catalog_is_divisible(const struct catalog *catalog);

/* All positions, ordered by name. */
const uint32_t *catalog_sorted(struct catalog *catalog);

#endif
