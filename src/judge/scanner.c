#include "judge/scanner.h"

#include "base/text.h"
#include "judge/passing_line.h"

enum {
    CITED_LINE_LIMIT = 400,
    MOST_MATCHES = 100000,
};

static bool matches(const struct scanner *scanner, const char *text, size_t length)
{
    return line_regex_search(scanner->failure_regex.regex, text, length).answer != REGEX_NO_MATCH;
}

bool scanner_finds_any(const struct scanner *scanner, const char *lines, size_t length)
{
    return scanner->failure_regex.regex && matches(scanner, lines, length);
}

static const char *describe(const struct scanner *scanner, struct line_match match)
{
    struct arena *arena = scanner->arena;
    struct buffer line = buffer_new(arena);
    text_add_clean(&line, match.line, MIN(match.length, 4 * (size_t)CITED_LINE_LIMIT));
    bool is_default = scanner->failure_regex.is_default;
    return str_format(
        arena, "%s '%s' %s this line: %s%s",
        is_default ? "the default failure-regex" : "failure-regex",
        line_regex_pattern(scanner->failure_regex.regex),
        match.answer == REGEX_MATCH ? "matched" : "ran past its match limit on",
        text_one_line(arena, line.data, CITED_LINE_LIMIT),
        is_default
            ? "\nTo turn that check off, put failure-regex=\"\" on the <run> or the <testset>."
            : "");
}

/* The default pattern would fail every program under valgrind, which speaks of "0 errors", and
 * those of the frameworks that sum up a good run in such words. */
static struct line_match find_match(const struct scanner *scanner, const char *text, size_t length)
{
    for (const char *end = text + length;;) {
        const struct line_match match =
            line_regex_search(scanner->failure_regex.regex, text, (size_t)(end - text));
        if (match.answer != REGEX_MATCH || !scanner->failure_regex.is_default ||
            !(sanitizer_is_remark(match.line, match.length) ||
              passing_line_is(match.line, match.length)))
            return match;
        text = match.line + match.length;
    }
}

void scanner_read(struct scanner *scanner, const char *text, size_t length, struct line_parts parts,
                  const char *printing_case)
{
    bool is_frameworks = !printing_case && parts.own == 0;
    if (scanner->failure_regex.is_default && (printing_case || is_frameworks))
        return;
    if (scanner->matches.count >= MOST_MATCHES) {
        /* Further matches are taken for lines outside any case, which no case's failure excuses. */
        printing_case = NULL;
        is_frameworks = false;
    }
    const struct regex_match *last = scanner->matches.count ? VEC_LAST(&scanner->matches) : NULL;
    if (!scanner->failure_regex.regex || (last && last->is_frameworks == is_frameworks &&
                                          str_equal(last->printing_case, printing_case)))
        return;
    const struct line_match match = find_match(scanner, text, length);
    if (match.answer == REGEX_NO_MATCH ||
        (parts.names < length && matches(scanner, text + parts.names, length - parts.names) &&
         !matches(scanner, text, parts.names)))
        return;
    VEC_PUSH(scanner->arena, &scanner->matches,
             (struct regex_match){describe(scanner, match), str_copy(scanner->arena, printing_case),
                                  is_frameworks});
}
