/* A GoogleTest filter, "POSITIVE:...-NEGATIVE:...", read exactly as GoogleTest reads it. */
#ifndef RTEST_FORMAT_FILTER_H
#define RTEST_FORMAT_FILTER_H

#include "format/glob_set.h"

struct filter {
    const char *text;
    str_list positive; /* without empty patterns, which match no case */
    str_list negative;
    struct glob_set *positive_set;
    struct glob_set *negative_set;
};

/* Only the lists of patterns. */
struct filter filter_split(struct arena *arena, const char *text);
struct filter *filter_compile(struct arena *arena, const char *text);

/* For --filter, where a pattern may be quoted, and each of `names` can stand as one pattern,
 * whatever it holds. NULL if a quote is not closed at the end of its pattern. */
struct filter *filter_compile_option(struct arena *arena, const char *text, const str_list *names);

/* If the answer is no, *negative (if given) is the pattern that drops the name, or NULL if no
 * positive pattern takes it. A NULL filter accepts everything. */
bool filter_accepts(const struct filter *filter, const char *name, const char **negative);

/* Whether only its negative patterns restrict it. True for NULL. */
bool filter_starts_from_all(const struct filter *filter);

char *filter_format(struct arena *arena, const str_list *positive, const str_list *negative);

/* Whether a negative pattern can match this name and no other. */
bool filter_can_exclude(const char *name);

/* A positive pattern that matches `name`, with '?' for what a filter cannot spell. */
char *filter_pattern_for(struct arena *arena, const char *name);

#endif
