#include "format/glob.h"

static char translate(char c, const char *from, const char *to)
{
    if (c == from[0])
        return to[0];
    if (c == from[1])
        return to[1];
    return c;
}

char glob_plain(char c)
{
    return translate(c, "*?", GLOB_PLAIN_WILDCARDS);
}

char glob_meaning(char c)
{
    return translate(c, GLOB_PLAIN_WILDCARDS, "*?");
}

char *glob_for_text(struct arena *arena, const char *text)
{
    char *pattern = str_copy(arena, text);
    for (char *at = pattern; *at; at++)
        *at = glob_plain(*at);
    return pattern;
}

/* With `text_is_pattern`, a '*' in the text stands for any text, so only a '*' can match it. */
static bool match(const char *pattern, const char *text, bool text_is_pattern)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text || (!text_is_pattern && *pattern == glob_plain(*text)) ||
                   (*pattern == '?' && !(text_is_pattern && *text == '*'))) {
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
