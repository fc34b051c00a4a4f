/* NUL-terminated strings and lists of them. Results live in the given arena or in the input. */
#ifndef RTEST_BASE_STR_H
#define RTEST_BASE_STR_H

#include <stdarg.h>
#include <string.h>

#include "base/vec.h"

/* To some builds of gcc, plain `printf` means a dialect from before C99. */
#ifdef __clang__
#define PRINTF_LIKE(pattern, first) __attribute__((format(printf, pattern, first)))
#else
#define PRINTF_LIKE(pattern, first) __attribute__((format(gnu_printf, pattern, first)))
#endif

#define WHITE_SPACE " \t\n\r\f\v"
#define DIGITS "0123456789"

typedef VEC(const char *) str_list;

/* Copies `text`; NULL stays NULL. */
char *str_copy(struct arena *arena, const char *text);
char *str_slice(struct arena *arena, const char *text, size_t length);
char *str_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *str_vformat(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
char *str_concat(struct arena *arena, const char *first, const char *second, const char *third);
char *str_trim(struct arena *arena, const char *text);

/* NULL equals only NULL. */
bool str_equal(const char *a, const char *b);
/* Takes '-' and '_' as the same character. */
bool str_equal_names(const char *a, const char *b);
/* The position of `text` among `count` choices, or `count`. */
size_t str_find(const char *const *choices, size_t count, const char *text);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* The last occurrence of `part`, which is not empty; or NULL. */
const char *str_find_last(const char *text, const char *part);
/* The first colon that a digit follows, as in "scan.cu:12"; or NULL. */
const char *str_find_line_colon(const char *text);
bool str_is_space(char c);
bool str_is_digit(char c);
/* A letter, a digit or an underscore. */
bool str_is_word(char c);

/* A copy with its ASCII letters in lower case, or in upper case. */
char *str_lower(struct arena *arena, const char *text);
char *str_upper(struct arena *arena, const char *text);

/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *str_after(const char *text, const char *prefix);

static inline bool str_is_empty(const char *text)
{
    return !text || !*text;
}

static inline const char *str_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static inline const char *str_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Orders runs of digits by value and ignores case: GCC9 comes before gcc10. */
int str_compare_natural(const char *a, const char *b);

/* The non-empty pieces between any of the `separators`. */
str_list str_split(struct arena *arena, const char *text, const char *separators);
char *str_join(struct arena *arena, const str_list *list, const char *separator);

bool str_list_has(const str_list *list, const char *text);
bool str_list_equal(const str_list *a, const str_list *b);
void str_list_add_once(struct arena *arena, str_list *list, const char *text);
void str_list_append(struct arena *arena, str_list *list, const str_list *more);
void str_list_sort(str_list *list);
void str_list_sort_natural(str_list *list);
/* Copies the list and its strings. */
str_list str_list_copy(struct arena *arena, const str_list *list);

#endif
