#include "format/pattern_quote.h"

#include "base/buffer.h"
#include "format/glob.h"

size_t pattern_length(const char *text, const char *ends)
{
    const char *at = text;
    while (*at) {
        size_t inside = *at == '[' ? strcspn(at, "]" WHITE_SPACE "#") : 0;
        if (at[inside] == ']' && inside > 0)
            at += inside;
        else if (at > text && str_starts(at, "::") && at[2] != '"' && !strchr(ends, at[2]))
            at += strlen("::");
        else if (strchr(ends, *at))
            break;
        else
            at++;
    }
    return (size_t)(at - text);
}

size_t pattern_unquote(struct arena *arena, const char *text, const char **pattern)
{
    struct buffer out = buffer_new(arena);
    const char *at = text + 1;
    for (; *at != '"'; at++) {
        bool is_plain = *at == '\\';
        at += is_plain;
        if (strchr("\r\n", *at))
            return 0;
        if (is_plain)
            buffer_add_char(&out, glob_plain(*at));
        else
            buffer_add_char(&out, *at);
    }
    *pattern = out.data;
    return (size_t)(at + 1 - text);
}

const char *pattern_quote(struct arena *arena, const char *pattern)
{
    if (!pattern || (*pattern != '"' && !strpbrk(pattern, WHITE_SPACE ":#" GLOB_PLAIN_WILDCARDS)))
        return pattern;
    struct buffer out = buffer_new(arena);
    buffer_add_char(&out, '"');
    for (; *pattern; pattern++) {
        buffer_add(&out, strchr("\"\\" GLOB_PLAIN_WILDCARDS, *pattern) ? "\\" : "");
        buffer_add_char(&out, glob_meaning(*pattern));
    }
    buffer_add_char(&out, '"');
    return out.data;
}
