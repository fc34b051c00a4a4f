#include "format/line_regex.h"

#include "base/buffer.h"
#include "base/bytes.h"

enum {
    SHORTEST_CLUE = 3,
    MOST_CLUES = 8,
};

/* Calling the regex for every line would be most of the cost of passing output on. So, where each
 * alternative needs some plain text, those clues are sought in many lines at once, which PCRE2 does
 * with vector instructions, and only the lines that hold one meet the regex. */
struct line_regex {
    struct regex *regex;
    VEC(struct regex *) clues; /* empty if every line must be tried */
};

static bool is_plain(char c)
{
    return str_is_word(c) || (c && strchr(" !\"#%&',-/:;<=>@`~", c));
}

/* The end of the escape, class or group at `at`; NULL for syntax that this does not follow. */
static const char *skip_construct(const char *at)
{
    size_t depth = 0;
    do {
        if (*at == '\\') {
            if (!at[1] || (str_is_word(at[1]) && !strchr("bBdDsSwW", at[1])))
                return NULL;
            at++;
        } else if (*at == '[') {
            at += 1 + (at[1] == '^');
            for (const char *first = at; *at != ']' || at == first; at++) {
                at += *at == '\\';
                if (!*at || *at == '[' || (at[-1] == '\\' && strchr("QEc", *at)))
                    return NULL;
            }
        } else if (!*at || *at == '{' ||
                   (*at == '(' && (at[1] == '*' || (at[1] == '?' && at[2] != ':')))) {
            return NULL;
        } else {
            depth += (size_t)((*at == '(') - (*at == ')'));
        }
        at++;
    } while (depth > 0);
    return at;
}

/* The longest plain text that each top-level alternative needs, or nothing if one has none. */
static str_list find_clues(struct arena *arena, const char *pattern)
{
    str_list clues = {0};
    const char *best = "";
    for (const char *at = pattern; at;) {
        size_t length = 0;
        while (is_plain(at[length]))
            length++;
        size_t needed = length - (length > 0 && at[length] && strchr("?*", at[length]));
        if (needed > strlen(best))
            best = str_slice(arena, at, needed);
        at += length;
        if (*at && *at != '|') {
            at = skip_construct(at);
            continue;
        }
        if (strlen(best) < SHORTEST_CLUE || clues.count == MOST_CLUES)
            break;
        VEC_PUSH(arena, &clues, best);
        best = "";
        if (!*at++)
            return clues;
    }
    return (str_list){0};
}

/* Only two characters beyond ASCII are another case of one in it: the Kelvin sign and the long s.
 */
static struct regex *compile_clue(struct arena *arena, const char *clue, struct error *err)
{
    struct buffer pattern = buffer_new(arena);
    for (; *clue; clue++) {
        if (strchr("kK", *clue))
            buffer_add(&pattern, "(?:k|\xe2\x84\xaa)");
        else if (strchr("sS", *clue))
            buffer_add(&pattern, "(?:s|\xc5\xbf)");
        else
            buffer_add_char(&pattern, *clue);
    }
    return regex_compile(arena, pattern.data, REGEX_CASELESS_BYTES, err);
}

struct line_regex *line_regex_compile(struct arena *arena, const char *pattern, struct error *err)
{
    struct line_regex *regex = ARENA_NEW(arena, struct line_regex);
    regex->regex = regex_compile(arena, pattern, REGEX_CASELESS, err);
    if (!regex->regex)
        return NULL;
    str_list clues = find_clues(arena, pattern);
    VEC_EACH (clue, &clues)
        VEC_PUSH(arena, &regex->clues, compile_clue(arena, *clue, err));
    return regex;
}

const char *line_regex_pattern(const struct line_regex *regex)
{
    return regex_pattern(regex->regex);
}

static struct line_match try_line(const struct regex *regex, const char *start, const char *end)
{
    while (start < end && str_is_space(*start))
        start++;
    while (end > start && str_is_space(end[-1]))
        end--;
    size_t length = (size_t)(end - start);
    return (struct line_match){regex_search(regex, start, length, NULL), start, length};
}

/* The first position from `at` on where a clue stands. `next` remembers each clue's own. */
static const char *next_candidate(const struct line_regex *regex, const char *at, const char *end,
                                  const char **next)
{
    const char *first = regex->clues.count ? end : at;
    for (size_t i = 0; i < regex->clues.count; i++) {
        size_t offset = 0;
        if (!next[i] || next[i] < at) {
            bool absent = regex_search(regex->clues.items[i], at, (size_t)(end - at), &offset) ==
                          REGEX_NO_MATCH;
            next[i] = absent ? end : at + offset;
        }
        first = MIN(first, next[i]);
    }
    return first;
}

struct line_match line_regex_search(const struct line_regex *regex, const char *text, size_t length)
{
    const char *next[MOST_CLUES] = {0};
    const char *end = text + length;
    for (const char *at = text, *found; (found = next_candidate(regex, at, end, next)) < end;) {
        const char *before = bytes_find_last(at, (size_t)(found - at), '\n');
        const char *after = memchr(found, '\n', (size_t)(end - found));
        struct line_match match =
            try_line(regex->regex, before ? before + 1 : at, after ? after : end);
        if (match.answer != REGEX_NO_MATCH)
            return match;
        at = after ? after + 1 : end;
    }
    return (struct line_match){.answer = REGEX_NO_MATCH};
}
