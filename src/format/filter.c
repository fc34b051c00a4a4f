#include "format/filter.h"
#include "format/pattern_quote.h"

struct filter filter_split(struct arena *arena, const char *text)
{
    size_t dash = strcspn(text, "-");
    return (struct filter){
        .text = text,
        .positive = str_split(arena, *text == '-' ? "*" : str_slice(arena, text, dash), ":"),
        .negative = str_split(arena, text[dash] ? text + dash + 1 : "", ":"),
    };
}

static struct filter *compile(struct arena *arena, struct filter filter)
{
    struct filter *copy = arena_copy(arena, &filter, sizeof filter);
    copy->positive_set = glob_set_compile(arena, &copy->positive);
    copy->negative_set = glob_set_compile(arena, &copy->negative);
    return copy;
}

struct filter *filter_compile(struct arena *arena, const char *text)
{
    return compile(arena, filter_split(arena, text));
}

struct filter *filter_compile_option(struct arena *arena, const char *text, const str_list *names)
{
    struct filter filter = {.text = text};
    str_list *part = &filter.positive;
    if (*text == '-')
        VEC_PUSH(arena, part, "*");
    for (const char *at = text; *at;) {
        const char *ends = part == &filter.positive ? ":-" : ":";
        size_t length = pattern_length(at, ends);
        const char *quoted = NULL;
        if (*at == '"') {
            length = pattern_unquote(arena, at, &quoted);
            if (length == 0 || !strchr(ends, at[length]))
                return NULL;
        }
        VEC_EACH (name, names)
            if (!quoted && str_starts(at, *name) && strchr(ends, at[strlen(*name)]))
                length = MAX(length, strlen(*name));
        if (length > 0)
            VEC_PUSH(arena, part, quoted ? quoted : str_slice(arena, at, length));
        part = at[length] == '-' ? &filter.negative : part;
        at += length + (at[length] != '\0');
    }
    return compile(arena, filter);
}

bool filter_accepts(const struct filter *filter, const char *name, const char **negative)
{
    if (negative)
        *negative = NULL;
    if (!filter)
        return true;
    if (glob_set_first(filter->positive_set, name) == GLOB_NONE)
        return false;
    size_t position = glob_set_first(filter->negative_set, name);
    if (negative && position != GLOB_NONE)
        *negative = filter->negative.items[position];
    return position == GLOB_NONE;
}

bool filter_starts_from_all(const struct filter *filter)
{
    return !filter || str_list_has(&filter->positive, "*");
}

char *filter_format(struct arena *arena, const str_list *positive, const str_list *negative)
{
    /* An empty positive part would mean "everything" before a '-'; a lone ':' never does. */
    const char *wanted = positive->count ? str_join(arena, positive, ":") : ":";
    return str_format(arena, "%s%s%s", wanted, negative->count ? "-" : "",
                      str_join(arena, negative, ":"));
}

char *filter_pattern_for(struct arena *arena, const char *name)
{
    char *pattern = str_copy(arena, name);
    for (char *c = pattern; (c = strpbrk(c, "-:*\n\r"));)
        *c = '?';
    return pattern;
}

bool filter_can_exclude(const char *name)
{
    return !strpbrk(name, ":*?");
}
