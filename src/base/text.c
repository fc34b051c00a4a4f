#include "base/text.h"

#define REPLACEMENT "\xef\xbf\xbd"

size_t text_character_length(const char *bytes, size_t length)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned lead = (unsigned char)bytes[0];
    if (lead < 0x80)
        return 1;
    size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0xc0 || lead > 0xf4 || size > length)
        return 0;
    unsigned point = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        unsigned next = (unsigned char)bytes[i];
        if ((next & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (next & 0x3f);
    }
    bool forbidden = (point >= 0xd800 && point <= 0xdfff) || point == 0xfffe || point == 0xffff;
    return point < smallest[size] || point > 0x10ffff || forbidden ? 0 : size;
}

size_t text_escape_length(const char *bytes, size_t length)
{
    if (length < 3 || bytes[0] != '\033' || bytes[1] != '[')
        return 0;
    size_t end = 2;
    while (end < length && bytes[end] >= 0x20 && bytes[end] <= 0x3f)
        end++;
    return end < length && bytes[end] >= 0x40 && bytes[end] <= 0x7e ? end + 1 : 0;
}

static size_t clean_prefix(const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length) {
        unsigned char c = (unsigned char)bytes[at];
        if (c >= ' ' && c <= '~') {
            at++;
            continue;
        }
        size_t size = 1;
        if (c >= 0x80) {
            size = text_character_length(bytes + at, length - at);
            bool c1_control = size == 2 && c == 0xc2 && (unsigned char)bytes[at + 1] < 0xa0;
            if (size == 0 || c1_control)
                break;
        } else if (c != '\t' && c != '\n') {
            break;
        }
        at += size;
    }
    return at;
}

void text_add_clean(struct buffer *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t clean = clean_prefix(bytes + at, length - at);
        buffer_add_bytes(out, bytes + at, clean);
        at += clean;
        if (at == length)
            break;
        size_t escape = text_escape_length(bytes + at, length - at);
        if (bytes[at] == '\r')
            buffer_add(out, at + 1 < length && bytes[at + 1] == '\n' ? "" : "\n");
        else if (escape == 0)
            buffer_add(out, REPLACEMENT);
        at += MAX(escape, 1);
    }
}

const char *text_clean(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    if (clean_prefix(text, length) == length)
        return text;
    struct buffer clean = buffer_new(arena);
    text_add_clean(&clean, text, length);
    return clean.data;
}

const char *text_one_line(struct arena *arena, const char *text, size_t limit)
{
    struct buffer line = buffer_new(arena);
    size_t characters = 0;
    for (text = text_clean(arena, text); *text; text++) {
        if (((unsigned char)*text & 0xc0) != 0x80 && characters++ == limit) {
            buffer_add(&line, "…");
            break;
        }
        if (*text == '\n' || *text == '\t')
            buffer_add_char(&line, ' ');
        else
            buffer_add_char(&line, *text);
    }
    return line.data;
}

const char *text_last_lines(const char *text, size_t count)
{
    size_t at = strlen(text);
    if (at > 0)
        at--;
    while (at > 0 && !(text[at - 1] == '\n' && --count == 0))
        at--;
    return text + at;
}
