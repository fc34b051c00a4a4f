#include "command/checkout.h"

#include "format/shell.h"
#include "os/fs.h"
#include "os/git.h"
#include "os/path.h"
#include "os/system_shell.h"

#define ASK_GIT "$(git rev-parse --show-toplevel)"

struct checkout checkout_find(struct arena *arena)
{
    const char *here = fs_working_directory(arena);
    const char *top = str_or(git_checkout_of(arena, here), here);
    bool is_usable = path_is_absolute(top) && !path_is_root(top);
    return is_usable ? (struct checkout){top, !str_equal(top, here)} : (struct checkout){0};
}

static bool continues_name(char c)
{
    return str_is_word(c) || (c && strchr(".-+@%~", c)) || (unsigned char)c >= 0x80;
}

/* Puts the variable `top` in the place of the checkout's path, within whatever quotes that stands.
 * In this checkout the text therefore means what it meant. */
static const char *refer_to_top(struct arena *arena, const char *text, const char *top)
{
    struct buffer out = buffer_new(arena);
    char quote = 0;
    const char *at = text;
    /* A substitution has quotes of its own, which this does not follow. */
    while (*at && (quote == '\'' || !(*at == '`' || str_starts(at, "$(")))) {
        bool starts_path = at == text || !(continues_name(at[-1]) || at[-1] == '/');
        const char *rest = starts_path ? str_after(at, top) : NULL;
        if (rest && !continues_name(*rest) && !strpbrk(top, quote ? "'\"\\$`" : " '\"\\$`")) {
            buffer_add(&out, quote == '\'' ? "'\"$top\"'" : quote ? "${top}" : "\"$top\"");
            at = rest;
            continue;
        }
        size_t length = *at == '\\' && quote != '\'' && at[1] ? 2 : 1;
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        buffer_add_bytes(&out, at, length);
        at += length;
    }
    buffer_add(&out, at);
    return out.data;
}

/* cmd has no subshell and cannot ask git, so a directory other than the top is named in full. */
static const char *for_cmd(struct arena *arena, const struct checkout *checkout,
                           const char *directory, const char *text)
{
    if (!directory || (!checkout->is_above && str_equal(directory, checkout->top)))
        return text;
    /* As the name of a program, the path gets its backslashes. */
    return str_format(arena, "cd /d %s && %s", shell_for_user(arena, shell_quote(arena, directory)),
                      text);
}

const char *checkout_command(struct arena *arena, const struct checkout *checkout,
                             const char *directory, const char *text)
{
    if (!shell_is_posix(SYSTEM_SHELL))
        return for_cmd(arena, checkout, directory, text);
    const char *top = checkout->top;
    const char *body = top ? refer_to_top(arena, text, top) : text;
    bool names_top = !str_equal(body, text);
    const char *way = top && directory ? path_inside(directory, top) : directory;
    const char *place = way ? shell_quote(arena, way) : NULL;
    if (way && way != directory) {
        bool is_top = str_equal(way, ".");
        const char *start = !checkout->is_above ? NULL : names_top ? "\"$top\"" : "\"" ASK_GIT "\"";
        if (start)
            place = is_top ? start : str_concat(arena, start, "/", place);
        else
            place = is_top ? NULL : *way == '-' ? str_concat(arena, "./", place, "") : place;
    }
    if (!place && !names_top)
        return body;
    return str_format(arena, "(%s%s%s)",
                      !names_top           ? ""
                      : checkout->is_above ? "top=" ASK_GIT "; "
                                           : "top=$PWD; ",
                      place ? str_concat(arena, "cd ", place, " && ") : "", body);
}
