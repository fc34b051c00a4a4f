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
    const char *tags;       /* as in model/case_tags.h */
    uint32_t line;          /* in its source, where that tells twins apart; else 0 */
    uint16_t suite;         /* how much of the name is its suite's, where the name cannot show it */
    bool disabled : 1;      /* runs only on request */
    bool is_absent : 1;     /* a discovered test names it, but the program has no such case */
    bool is_tied : 1;       /* it is part of a struct dependency */
    bool is_barred : 1;     /* it is tied and not selected, so no other case may bring it along */
    unsigned choice : 2;    /* enum own_choice */

    const char *value_param; /* or NULL */
};

/* The cases at the positions from `first` up to, and without, `end`. */
struct case_range {
    size_t first;
    size_t end;
};

/* Cases that need others to have passed in the same process. The framework runs those for them. */
struct dependency {
    struct case_range dependants;
    struct case_range needed;
};

/* Each name once, in order. */
struct sorted_names {
    str_list names;
    uint32_t *places; /* for each case, where its name stands in `names` */
    size_t case_count;
};

struct catalog {
    struct arena *arena;
    VEC(struct test_case) cases;
    VEC(struct dependency) dependencies;
    index_list ties; /* for a tied case, an earlier one of its group; for the first, itself */
    enum narrowing narrowing;
    bool has_own_main;
    /* As its listing has shown, for a program whose options may stand in a file. */
    bool writes_other_report; /* as in struct request */
    bool has_own_workers;     /* it runs its cases side by side itself */
    bool
        may_ignore_filter; /* for all that is known yet, so that every batch would run every case */
    unsigned dialect;      /* the adapter's own, for its framework's version */
    void *adapter_index;   /* the adapter's own, in the catalog's arena */
    /* An index that is built on first use. It holds positions + 1, so that 0 is none. */
    struct catalog_slot *slots;
    uint32_t *next_twins;
    size_t slot_count;
    size_t indexed;
    bool has_twins;
    struct sorted_names sorted;
};

/* Copies the case, and returns its position. */
size_t catalog_add(struct catalog *catalog, struct test_case test_case);

/* The first case of this name, and the next twin of a case; CATALOG_NONE if there is none. */
size_t catalog_find(struct catalog *catalog, const char *name);
size_t catalog_next_twin(struct catalog *catalog, size_t position);

/* The first case that has this one's name, which may be the case itself. */
size_t catalog_first_twin(struct catalog *catalog, size_t position);
bool catalog_has_twin(struct catalog *catalog, size_t position);

void catalog_add_dependency(struct catalog *catalog, struct dependency dependency);
/* Whether the one case needs the other, directly or through further cases. */
bool catalog_needs(const struct catalog *catalog, size_t dependant, size_t needed);

/* A group is the cases that stay in one process: twins, or cases that dependencies connect. These
 * give the first case of this one's group, and the next after it or CATALOG_NONE. */
size_t catalog_first_of_group(struct catalog *catalog, size_t position);
size_t catalog_next_of_group(struct catalog *catalog, size_t position);

/* Whether a process can be asked for certain cases. */
bool catalog_is_divisible(const struct catalog *catalog);

/* Takes the cases of a listing of the command's own selection as its choice, and adds new ones. */
void catalog_mark_taken(struct catalog *catalog, const struct catalog *own);

/* Whether the program has said that its command runs just the cases with wanted[i]. */
bool catalog_takes_just(const struct catalog *catalog, const bool *wanted);

/* Sorts once, and again only after cases were added. */
const struct sorted_names *catalog_sorted_names(struct catalog *catalog);

#endif
