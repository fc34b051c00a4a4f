#include "import/timestamp.h"

#include "base/str.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* What follows `shape`, in which '0' stands for any digit; or NULL. */
static const char *after_shape(const char *text, const char *shape)
{
    for (; *shape; shape++, text++)
        if (*shape == '0' ? !str_is_digit(*text) : *text != *shape)
            return NULL;
    return text;
}

/* "2026-01-31T12:00:00.1234567Z ", "[2026-01-31T12:00:00.123Z] " or "12:00:00 "; else NULL. */
static const char *after_time(const char *text)
{
    text = str_or(str_after(text, BYTE_ORDER_MARK), text);
    bool has_brackets = *text == '[';
    text += has_brackets;
    bool is_bare = !has_brackets && after_shape(text, "00:00:00  ");
    text = str_or(after_shape(text, "0000-00-00T"), str_or(after_shape(text, "0000-00-00 "), text));
    if (!(text = after_shape(text, "00:00:00")))
        return NULL;
    text += strspn(text, DIGITS ".,:+-Z");
    if (has_brackets && *text++ != ']')
        return NULL;
    text += is_bare; /* Jenkins shows a time alone with two spaces */
    return *text == ' ' ? text + 1 : *text == '\n' ? text : NULL;
}

const char *timestamp_skip(const char *line, bool *continues)
{
    const char *rest = after_time(line);
    /* `gh run view --log` puts the job and the step first. */
    const char *tab = rest ? NULL : strchr(line, '\t');
    if (tab && (tab = strchr(tab + 1, '\t')) && strchr(tab, 'Z'))
        rest = after_time(tab + 1);
    *continues = false;
    if (!rest)
        return str_or(str_after(line, BYTE_ORDER_MARK), line);
    /* GitLab adds the stream: "01O " or "01E+". */
    if (strspn(rest, DIGITS "abcdef") != 2 || (rest[2] != 'O' && rest[2] != 'E') ||
        (rest[3] != '+' && !str_is_space(rest[3])))
        return rest;
    *continues = rest[3] == '+';
    return rest + (rest[3] == '\n' ? 3 : 4);
}
