#include "framework/spelling.h"

#include <ctype.h>

#include "base/text.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

size_t spelling_mark_length(const char *text)
{
    if (*text == '\\' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
        isxdigit((unsigned char)text[3]))
        return strlen("\\xNN");
    if (*text == *REPLACEMENT_CHARACTER && str_starts(text, REPLACEMENT_CHARACTER))
        return strlen(REPLACEMENT_CHARACTER);
    return *text == '\n' || *text == '\r';
}

size_t spelling_plain_length(const char *text)
{
    size_t length = 0;
    while (text[length] && spelling_mark_length(text + length) == 0)
        length++;
    return length;
}

static char *without(struct arena *arena, const char *name, const char *characters)
{
    char *copy = str_copy(arena, text_clean(arena, name));
    char *out = copy;
    for (const char *in = copy; *in;) {
        size_t mark = spelling_mark_length(in);
        if (mark == 0 && !strchr(characters, *in))
            *out++ = *in;
        in += MAX(mark, 1);
    }
    *out = '\0';
    return copy;
}

char *spelling_fold(struct arena *arena, const char *name)
{
    return str_lower(arena, str_trim(arena, without(arena, name, "")));
}

char *spelling_squeeze(struct arena *arena, const char *name)
{
    return without(arena, name, WHITE_SPACE "-");
}
