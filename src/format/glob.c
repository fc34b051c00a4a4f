#include "format/glob.h"

#include <string.h>

/* With `text_is_pattern`, a '*' in the text stands for any text, so only a '*' can match it. */
static bool match(const char *pattern, const char *text, bool text_is_pattern)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || (*pattern == '?' && !(text_is_pattern && *text == '*'))) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool glob_match(const char *pattern, const char *text)
{
    return match(pattern, text, false);
}

bool glob_covers(const char *wide, const char *narrow)
{
    return match(wide, narrow, true);
}

bool glob_is_literal(const char *pattern)
{
    return !strpbrk(pattern, "*?");
}
