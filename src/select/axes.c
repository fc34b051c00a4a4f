#include "select/axes.h"

#define OPENERS "<([{"
#define CLOSERS ">)]}"

/* The closing quote, or else `at` itself, which is then an ordinary character. */
static const char *skip_quoted(const char *at)
{
    for (const char *end = at + 1; *end; end += end[0] == '\\' && end[1] ? 2 : 1)
        if (*end == *at)
            return end;
    return at;
}

/* The last character of what starts at `at`: a quoted text, a bracket with all that it holds, or
 * one character. A bracket that is never closed reaches to the end. */
static const char *end_of_unit(const char *at)
{
    for (size_t depth = 0;; at++) {
        if (*at == '"' || *at == '\'')
            at = skip_quoted(at);
        else if (strchr(OPENERS, *at))
            depth++;
        else if (strchr(CLOSERS, *at) && depth > 0)
            depth--;
        if (depth == 0 || !at[1])
            return at;
    }
}

/* Splits outside brackets and quotes. No piece is empty, so "a--1" gives "a" and "-1". */
static str_list split(struct arena *arena, const char *text, char separator)
{
    str_list pieces = {0};
    const char *start = text;
    for (const char *at = text; *at; at = end_of_unit(at) + 1) {
        if (*at == separator && at > start) {
            VEC_PUSH(arena, &pieces,
                     str_trim(arena, str_slice(arena, start, (size_t)(at - start))));
            start = at + 1;
        }
    }
    if (*start)
        VEC_PUSH(arena, &pieces, str_trim(arena, start));
    return pieces;
}

/* Where the bracket opens that ends the text, or NULL. */
static const char *final_bracket(const char *text)
{
    const char *last = NULL;
    for (const char *at = text; *at; at = end_of_unit(at) + 1)
        last = at;
    return last && last[1] && strchr(OPENERS, *last) && strchr(CLOSERS, *end_of_unit(last)) ? last
                                                                                            : NULL;
}

static const char *inside(struct arena *arena, const char *bracket)
{
    return str_trim(arena, str_slice(arena, bracket + 1, strlen(bracket) - 2));
}

/* Goes down to the first list with commas: "Wrap<Params<int, 4>>" has the members Wrap, Params,
 * int and 4. Returns whether there is such a list. */
static bool read_members(struct arena *arena, const char *text, str_list *members)
{
    for (;;) {
        const str_list pieces = split(arena, text, ',');
        const char *bracket = pieces.count == 1 ? final_bracket(text) : NULL;
        if (!bracket) {
            str_list_append(arena, members, &pieces);
            return pieces.count > 1;
        }
        if (bracket > text)
            VEC_PUSH(arena, members, str_slice(arena, text, (size_t)(bracket - text)));
        text = inside(arena, bracket);
    }
}

/* The printed value if it is a tuple. Otherwise the name says more, since a value may be printed as
 * bytes or as an address: its parts are joined by dashes, or else by underscores. */
static str_list read_parameter(struct arena *arena, const char *in_name, const char *printed)
{
    str_list members = {0};
    if (printed && !strchr("'\"", *printed) && read_members(arena, printed, &members))
        return members;
    in_name += *in_name == '/';
    if (final_bracket(in_name) == in_name)
        in_name = inside(arena, in_name);
    for (const char *separator = ",-_"; *separator; separator++) {
        members = split(arena, in_name, *separator);
        if (members.count > 1)
            break;
    }
    return members;
}

/* The first `length` characters of the name, less its type. */
static const char *without_type(struct arena *arena, const char *name, size_t length,
                                struct name_parts parts)
{
    size_t from = MIN(parts.type_end, length);
    return str_format(arena, "%.*s%.*s", (int)MIN(parts.type_index, length), name,
                      (int)(length - from), name + from);
}

struct case_axes axes_read(struct arena *arena, const struct framework *framework,
                           const struct test_case *test_case)
{
    const char *name = test_case->name;
    const struct name_parts parts = framework_split_name(framework, test_case);
    struct case_axes axes = {.test = without_type(arena, name, parts.parameter, parts),
                             .suite = without_type(arena, name, parts.suite, parts)};
    const char *type = str_slice(arena, name + parts.type_index, parts.type_end - parts.type_index);
    str_list types = {0};
    read_members(arena, str_or(test_case->type_param, type + strspn(type, " -/")), &types);
    const str_list parameters =
        read_parameter(arena, name + parts.parameter, test_case->value_param);
    for (size_t i = 0; i < types.count; i++)
        VEC_PUSH(arena, &axes.values, (struct axis_value){2 * i, types.items[i]});
    for (size_t i = 0; i < parameters.count; i++)
        VEC_PUSH(arena, &axes.values, (struct axis_value){2 * i + 1, parameters.items[i]});
    return axes;
}
