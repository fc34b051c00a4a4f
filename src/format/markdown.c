#include "format/markdown.h"

#include <strings.h>

#include "base/text.h"

#define ZERO_WIDTH_SPACE "&#8203;"

/* GitHub finds mentions, references and addresses after it has decoded entities. */
static bool starts_a_link(const char *start, const char *at)
{
    bool is_number_sign =
        *at == '#' || (*at == '-' && at - start >= 2 && strncasecmp(at - 2, "gh", 2) == 0);
    return *at == '@' || (is_number_sign && str_is_digit(at[1])) || str_starts(at, "://") ||
           (*at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

static bool starts_an_emoji(const char *start, const char *at)
{
    if (*at != ':' || (at > start && (str_is_word(at[-1]) || at[-1] == ':')))
        return false;
    size_t length = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_+-");
    return length > 0 && at[length + 1] == ':';
}

const char *markdown_text(struct arena *arena, const char *text, size_t limit)
{
    struct buffer out = buffer_new(arena);
    text = text_one_line(arena, text, limit);
    for (const char *at = text; *at; at++) {
        bool is_inside_word = *at == '_' && at > text && str_is_word(at[-1]) && at[-1] != '_' &&
                              str_is_word(at[1]) && at[1] != '_';
        bool is_link = starts_a_link(text, at) || starts_an_emoji(text, at);
        buffer_add(&out, is_link && *at == '.' ? ZERO_WIDTH_SPACE : "");
        if (strchr("&<>\"`*_[]\\|~$!#@", *at) && !is_inside_word)
            buffer_printf(&out, "&#%d;", *at);
        else
            buffer_add_char(&out, *at);
        buffer_add(&out, is_link && *at != '.' ? ZERO_WIDTH_SPACE : "");
    }
    return out.data;
}

const char *markdown_code(struct arena *arena, const char *text, size_t limit)
{
    /* A code span keeps the text as it is, so that a search of the raw Markdown finds it. */
    const char *line = text_one_line(arena, text, limit);
    if (*line && !strpbrk(line, "`|") && !strstr(line, "##["))
        return str_concat(arena, "`", line, "`");
    return str_concat(arena, "<code>", markdown_text(arena, text, limit), "</code>");
}

/* The Markdown may be printed in a step of GitHub Actions, which obeys "##[" anywhere, and "::"
 * after any of Unicode's white space. */
static const char *without_commands(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    bool is_indentation = true;
    for (const char *at = text; *at; at++) {
        buffer_add_char(&out, *at);
        if ((is_indentation && str_starts(at, "::")) || str_starts(at, "##["))
            buffer_add(&out, "\xe2\x80\x8b"); /* a zero-width space */
        is_indentation =
            *at == '\n' || (is_indentation && (str_is_space(*at) || (unsigned char)*at >= 0x80));
    }
    return out.data;
}

void markdown_add_block(struct buffer *out, const char *language, const char *text)
{
    text = without_commands(out->arena, text_clean(out->arena, text));
    size_t ticks = 3;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        ticks = MAX(ticks, strspn(at, "`") + 1);
    char *fence = memset(arena_alloc(out->arena, ticks + 1), '`', ticks);
    buffer_printf(out, "\n%s%s\n%s%s%s\n\n", fence, language, text,
                  str_ends(text, "\n") ? "" : "\n", fence);
}
