#include "base/frame.h"

#include "base/buffer.h"

#define OPERATOR "operator"

/* The end of an operator's name, whose brackets and spaces do not mean what they usually do. */
static const char *skip_operator(const char *at)
{
    at += strlen(OPERATOR);
    if (str_starts(at, "()"))
        return at + 2;
    if (*at == ' ')
        return at + strcspn(at, "<(");
    at += strspn(at, "<>=!+-*/%^&|~,[]");
    return at + str_starts(at, " <");
}

static bool starts_operator(const char *name, const char *at)
{
    return str_starts(at, OPERATOR) && !str_is_word(at[strlen(OPERATOR)]) &&
           (at == name || !str_is_word(at[-1]));
}

/* Past the bracket that closes the one at `at`. Within parentheses, < and > may be comparisons. */
static const char *skip_brackets(const char *at)
{
    int round = 0;
    int angle = 0;
    do {
        round += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        angle += round > 0 ? 0 : (*at == '<') - (*at == '>');
        at++;
    } while (*at && (round > 0 || angle > 0));
    return at;
}

const char *frame_short_function(struct arena *arena, const struct frame *frame)
{
    const char *name = str_or(frame->function, "");
    struct buffer out = buffer_new(arena);
    bool has_parameters = false;
    for (const char *at = name, *end; *at; at = end) {
        end = str_or(str_after(at, "(anonymous namespace)::"),
                     str_after(at, "`anonymous namespace'::"));
        if (end)
            continue;
        end = strchr("<([", *at) ? skip_brackets(at) : at + 1;
        if (starts_operator(name, at)) {
            end = skip_operator(at);
            buffer_add_bytes(&out, at, (size_t)(end - at));
        } else if (*at == '`') { /* as in Microsoft's "Table::`scalar deleting destructor'" */
            end = at + strcspn(at, "'");
            buffer_add_bytes(&out, at, (size_t)(end - at));
        } else if (*at == ' ' && has_parameters) { /* a qualifier such as const follows */
            end += strspn(end, "abcdefghijklmnopqrstuvwxyz&");
        } else if (*at == ' ') { /* that was the result type */
            buffer_truncate(&out, 0);
        } else if (*at == '<') {
            buffer_add(&out, "<>");
        } else if (*at == '(' || *at == '[') {
            has_parameters |= *at == '(' && out.length > 0;
        } else {
            buffer_add_char(&out, *at);
        }
    }
    return out.length > 0 ? out.data : "??";
}

const char *frame_describe(struct arena *arena, const struct frame *frame)
{
    const char *function = frame_short_function(arena, frame);
    if (frame->file && frame->line > 0)
        return str_format(arena, "%s at %s:%d", function, frame->file, frame->line);
    if (!frame->module)
        return function;
    const char *slash = strrchr(frame->module, '/');
    return str_concat(arena, function, " in ", slash ? slash + 1 : frame->module);
}
