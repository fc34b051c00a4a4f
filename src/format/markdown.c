#include "format/markdown.h"

#include "base/text.h"

#define ZERO_WIDTH_SPACE "&#8203;"

/* GitHub finds mentions, references and addresses after it has decoded entities. */
static bool starts_a_link(const char *start, const char *at)
{
    return *at == '@' || (*at == '#' && str_is_digit(at[1])) || str_starts(at, "://") ||
           (*at == '.' && at - start >= 3 && str_starts(at - 3, "www"));
}

const char *markdown_text(struct arena *arena, const char *text, size_t limit)
{
    struct buffer out = buffer_new(arena);
    text = text_one_line(arena, text, limit);
    for (const char *at = text; *at; at++) {
        bool is_inside_word = *at == '_' && at > text && str_is_word(at[-1]) && at[-1] != '_' &&
                              str_is_word(at[1]) && at[1] != '_';
        bool is_link = starts_a_link(text, at);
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
    return str_concat(arena, "<code>", markdown_text(arena, text, limit), "</code>");
}

void markdown_add_block(struct buffer *out, const char *language, const char *text)
{
    text = text_clean(out->arena, text);
    size_t ticks = 3;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        ticks = MAX(ticks, strspn(at, "`") + 1);
    char *fence = memset(arena_alloc(out->arena, ticks + 1), '`', ticks);
    buffer_printf(out, "\n%s%s\n%s%s%s\n\n", fence, language, text,
                  str_ends(text, "\n") ? "" : "\n", fence);
}
