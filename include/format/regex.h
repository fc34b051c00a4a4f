/* Regular expressions, on PCRE2. A search that hits a limit is an error, never "no match". */
#ifndef RTEST_FORMAT_REGEX_H
#define RTEST_FORMAT_REGEX_H

#include "base/error.h"

enum regex_syntax {
    REGEX_PLAIN,          /* Python's, as far as PCRE2 shares it; UTF-8 that tolerates bad bytes */
    REGEX_CASELESS,       /* the same, ignoring case */
    REGEX_CASELESS_BYTES, /* bytes, not characters, so that the text needs no checking */
    REGEX_CMAKE,          /* the dialect of CTest's properties */
};

enum regex_answer {
    REGEX_NO_MATCH,
    REGEX_MATCH,
    REGEX_GAVE_UP,
};

struct regex;

/* NULL on a bad pattern. Valid until the arena is freed. */
struct regex *regex_compile(struct arena *arena, const char *pattern, enum regex_syntax syntax,
                            struct error *err);
const char *regex_pattern(const struct regex *regex);

/* On a match, *start (if given) is its offset. */
enum regex_answer regex_search(const struct regex *regex, const char *text, size_t length,
                               size_t *start);
enum regex_answer regex_search_string(const struct regex *regex, const char *text);

#endif
