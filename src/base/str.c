#include "base/str.h"

#include <ctype.h>
#include <stdio.h>

#include "base/buffer.h"

char *str_copy(struct arena *arena, const char *text)
{
    return text ? str_slice(arena, text, strlen(text)) : NULL;
}

char *str_slice(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *str_vformat(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = (size_t)MAX(length, 0) + 1;
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *str_format(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = str_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *str_concat(struct arena *arena, const char *first, const char *second, const char *third)
{
    const size_t sizes[] = {strlen(first), strlen(second), strlen(third) + 1};
    char *text = arena_alloc(arena, sizes[0] + sizes[1] + sizes[2]);
    memcpy(text, first, sizes[0]);
    memcpy(text + sizes[0], second, sizes[1]);
    memcpy(text + sizes[0] + sizes[1], third, sizes[2]);
    return text;
}

char *str_trim(struct arena *arena, const char *text)
{
    text += strspn(text, WHITE_SPACE);
    size_t length = strlen(text);
    while (length > 0 && str_is_space(text[length - 1]))
        length--;
    return str_slice(arena, text, length);
}

bool str_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool str_equal_names(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (*a != *b && !(strchr("-_", *a) && strchr("-_", *b)))
            return false;
    return *a == *b;
}

size_t str_find(const char *const *choices, size_t count, const char *text)
{
    size_t index = 0;
    while (index < count && !str_equal(choices[index], text))
        index++;
    return index;
}

bool str_starts(const char *text, const char *prefix)
{
    return str_after(text, prefix) != NULL;
}

const char *str_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool str_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *str_find_last(const char *text, const char *part)
{
    const char *last = NULL;
    for (const char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

const char *str_find_line_colon(const char *text)
{
    const char *colon = strchr(text, ':');
    while (colon && !str_is_digit(colon[1]))
        colon = strchr(colon + 1, ':');
    return colon;
}

bool str_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

bool str_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool str_is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

char *str_upper(struct arena *arena, const char *text)
{
    char *copy = str_copy(arena, text);
    for (char *c = copy; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return copy;
}

char *str_lower(struct arena *arena, const char *text)
{
    char *lower = str_copy(arena, text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

int str_compare_natural(const char *a, const char *b)
{
    int tie = strcmp(a, b);
    while (*a && *b) {
        size_t a_length = 1;
        size_t b_length = 1;
        int order = tolower((unsigned char)*a) - tolower((unsigned char)*b);
        if (str_is_digit(*a) && str_is_digit(*b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            a_length = strspn(a, DIGITS);
            b_length = strspn(b, DIGITS);
            order = a_length == b_length ? strncmp(a, b, a_length) : COMPARE(a_length, b_length);
        }
        if (order != 0)
            return order;
        a += a_length;
        b += b_length;
    }
    return *a || *b ? COMPARE(*a != 0, *b != 0) : tie;
}

str_list str_split(struct arena *arena, const char *text, const char *separators)
{
    str_list pieces = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        VEC_PUSH(arena, &pieces, str_slice(arena, text, length));
        text += length;
    }
    return pieces;
}

char *str_join(struct arena *arena, const str_list *list, const char *separator)
{
    struct buffer joined = buffer_new(arena);
    for (size_t i = 0; i < list->count; i++) {
        buffer_add(&joined, i ? separator : "");
        buffer_add(&joined, list->items[i]);
    }
    return joined.data;
}

bool str_list_has(const str_list *list, const char *text)
{
    VEC_EACH (item, list)
        if (str_equal(*item, text))
            return true;
    return false;
}

bool str_list_equal(const str_list *a, const str_list *b)
{
    for (size_t i = 0; a->count == b->count && a->items != b->items && i < a->count; i++)
        if (!str_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

void str_list_add_once(struct arena *arena, str_list *list, const char *text)
{
    if (!str_list_has(list, text))
        VEC_PUSH(arena, list, text);
}

void str_list_append(struct arena *arena, str_list *list, const str_list *more)
{
    VEC_EACH (item, more)
        VEC_PUSH(arena, list, *item);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void str_list_sort(str_list *list)
{
    VEC_SORT(list, compare_strings);
}

static int compare_naturally(const void *a, const void *b)
{
    return str_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

void str_list_sort_natural(str_list *list)
{
    VEC_SORT(list, compare_naturally);
}

str_list str_list_copy(struct arena *arena, const str_list *list)
{
    str_list copy = {0};
    VEC_EACH (item, list)
        VEC_PUSH(arena, &copy, str_copy(arena, *item));
    return copy;
}
