/* Finds the patterns of a list that add nothing to it. */
#ifndef RTEST_FORMAT_GLOB_REDUCE_H
#define RTEST_FORMAT_GLOB_REDUCE_H

#include "format/glob_set.h"

struct redundancy {
    size_t by; /* a pattern that makes this one needless, or GLOB_NONE */
    bool is_duplicate;
};

/* One entry for each pattern. Those that stay match exactly what the whole list does. */
struct redundancy *glob_reduce(struct arena *arena, const str_list *patterns);

/* The ones that stay, sorted. */
str_list glob_minimal(struct arena *arena, const str_list *patterns);

#endif
